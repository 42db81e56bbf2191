// What is on screen, as last answered. It is drawn at the present zoom until the next answer comes.

const loaded = {
  /**
   * By the key of a lane, and by row.
   * @type {Map<string, Map<number, Mark[]>>}
   */
  marks: new Map(),
  /**
   * By the key of a band.
   * @type {Map<string, number[]>}
   */
  charts: new Map(),
  /** @type {Rate} */
  rate: {begin: 0, step: 1, counts: []},
  /** @type {Loss[]} */
  losses: [],
  /** @type {(Period & {waker: Lane, woken: Lane})[]} */
  wakes: [],
  /**
   * Of the whole trace.
   * @type {Picture | null}
   */
  overview: null,
  /**
   * The search's matches in the table's time, and in the whole trace.
   * @type {Place[]}
   */
  hits: [],
  /** @type {Place[]} */
  allHits: [],
  /**
   * The selected request, and the pieces of work for it.
   * @type {Row[]}
   */
  path: [],
};

/** @param {Summary} summary @param {Picture} picture */
function unpackMarks(summary, picture) {
  /** @type {Map<string, Map<number, Mark[]>>} */
  const byLane = new Map();
  for (const numbers of [picture.faint || [], picture.marks]) {
    for (let at = 0; at < numbers.length; at += 7) {
      const [lane, row, name, begin, duration, count, busy] = numbers.slice(at, at + 7);
      const rows = byLane.get(summary.lanes[lane].key) || new Map();
      const marks = rows.get(row) || [];
      const isFaint = numbers !== picture.marks;
      if (count > 1 || !isFaint) {
        marks.push({name: summary.names[name], begin, end: begin + duration, count, busy, isFaint});
      }
      byLane.set(summary.lanes[lane].key, rows.set(row, marks));
    }
  }
  return byLane;
}

/** @template T @param {number[]} numbers @param {(four: number[]) => T} make */
function unpackFours(numbers, make) {
  return Array.from({length: numbers.length / 4},
                    (_, at) => make(numbers.slice(4 * at, 4 * at + 4)));
}

/** @param {Summary} summary @param {Found} found @returns {Place[]} */
function unpackHits(summary, found) {
  return unpackFours(
      found.hits, ([lane, row, begin, end]) => ({lane: summary.lanes[lane], row, begin, end}));
}

async function loadPicture() {
  const asked = trace;
  const {lanes} = asked.summary;
  const margin = (state.end - state.begin) / 10;
  const view = {
    begin: Math.floor(state.begin - margin),
    end: Math.ceil(state.end + margin),
    width: Math.min(Math.ceil(plotWidth() * 1.2), 16384),
  };
  const bands = bandsInView(120);
  /** @type {Map<string, number[]>} */
  const charts = new Map();
  const [picture] = await Promise.all([
    asked.picture(
        view, bands.flatMap(({lane}) => lane && lane.kind !== 'counter' ? lane.index : [])),
    ...bands.map(async ({key, lane, chart}) => {
      const query =
          chart || (lane && lane.kind === 'counter' && {field: 'counter', lane: lane.index});
      if (query) {
        charts.set(key, await asked.chart(query, view));
      }
    }),
  ]);
  Object.assign(loaded, {
    charts,
    marks: unpackMarks(asked.summary, picture),
    rate: picture.rate,
    losses: picture.losses,
    wakes: unpackFours(picture.wakes, ([waker, woken, begin, end]) =>
      ({waker: lanes[waker], woken: lanes[woken], begin, end})),
  });
  repaint();
}

async function loadOverview() {
  loaded.overview = await trace.picture({...wholePeriod(), width: 1}, []);
  repaint();
}
