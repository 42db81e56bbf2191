// A trace that `ringtail ui` answers for.

/** @param {string} question @param {object} parameters */
async function askServer(question, parameters) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(parameters)) {
    if (typeof value === 'number' || typeof value === 'boolean') {
      query.set(key, BigInt((key === 'end' ? Math.ceil : Math.floor)(Number(value))).toString());
    } else if (value !== undefined) {
      query.set(key, Array.isArray(value) ? value.join(key === 'words' ? '\n' : ',') : value);
    }
  }
  const response = await fetch(`${question}?${query}`).catch(() => {
    throw new Error('ringtail ui has ended, so the page can show nothing more.');
  });
  if (response.status === 409) {
    throw new Outdated();
  }
  if (!response.ok) {
    throw new Error((await response.text()).trim() || response.statusText);
  }
  return response.json();
}

/** @param {number} reading @returns {Promise<Trace>} */
async function servedTrace(reading) {
  const ask = (/** @type {string} */ question, parameters = {}) =>
    askServer(question, {reading, ...parameters});
  const summary = prepareSummary(await ask('summary'));
  return {
    summary,
    picture: (view, lanes) => ask('picture', {...view, lanes}),
    rows: async (query) => {
      /** @type {{total: number, rows: PackedRow[], hits: number[]}} */
      const found = await ask('rows', query);
      return {...found, rows: found.rows.map((row) => unpackRow(summary, row))};
    },
    chart: (query, view) => ask('chart', {...query, ...view, kinds: KINDS_WITH_FIELDS}),
    flame: (of, {begin, end}, span) =>
      ask('flame', {of, begin, end, span: span ? span.id : undefined}),
    why: (span) => ask('why', {span: span.id}),
  };
}

/**
 * Calls `take` with each reading of the trace, of which one that grows has many. Never returns.
 * @param {(trace: Trace) => Promise<void>} take
 * @param {(events: number) => void} showProgress Called until the first.
 */
async function followServer(take, showProgress) {
  for (let known = 0; ;) {
    // The server reads a growing trace again only while a page asks.
    if (document.hidden && known > 0) {
      await new Promise(
          (resolve) => document.addEventListener('visibilitychange', resolve, {once: true}));
    }
    const {reading, events} = await askServer('news', {reading: known});
    if (reading !== known) {
      known = reading;
      await attempt(async () => take(await servedTrace(reading)));
    } else if (known === 0) {
      showProgress(events);
    }
  }
}
