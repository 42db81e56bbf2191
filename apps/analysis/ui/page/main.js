// Starts the page, with a report's own data or else with its server's.

/** @param {Trace} first */
async function startWith(first) {
  trace = first;
  byId('loading').remove();
  Object.assign(state, wholePeriod());
  for (const start of [startFrame, startTimeline, startLabels, startPointer, startKeyboard,
    startTable, startDetails, startFigures, startFlame, startAddress]) {
    start();
  }
  tell('trace');
  scroller.focus();
  await readAddress();
}

/**
 * Takes a later reading of a trace that grows.
 * @param {Trace} next
 */
async function goOnWith(next) {
  const wasAll = showsAll();
  trace = next;
  tell('trace');
  if (state.isFollowing) {
    followEnd(wasAll);
  }
  const before = state.selected;
  const after = before && await currentRow(before);
  if (before && before === state.selected) {
    state.selected = after;
    if (!after || after.kind !== before.kind || after.end !== before.end) {
      tell('selection');
    }
  }
}

function startPage() {
  const data = byId('data').textContent;
  if (data) {
    attempt(() => startWith(new EmbeddedTrace(JSON.parse(data))));
    return;
  }
  followServer((next) => trace ? goOnWith(next) : startWith(next),
               (events) => fill(byId('loading'), events === 0 ? 'Waiting for the first events'
                 : `Reading the trace: ${counted(events, 'event')}`))
      .catch((error) => showFailure(error.message));
}

startPage();
