// Selecting a row, and going to it.

/**
 * The row that begins at a time in a lane's row. Of several, the one with the id.
 * @param {string} key @param {number} row @param {number} begin @param {number} id
 */
async function rowAt(key, row, begin, id) {
  const lane = trace.summary.lanes.find((each) => each.key === key);
  const {rows} = lane && row >= SCHEDULER_ROW && row < 1e6 ? await trace.rows({
    kinds: SELECTABLE_KINDS, lane: lane.index, row, begin, end: begin, descending: true, limit: 200,
  }) : {rows: []};
  const candidates = rows.filter((each) => each.begin === begin);
  return candidates.find((each) => each.id === id) || candidates[0] || null;
}

/**
 * The same row in the latest reading of the trace.
 * @param {Row} row
 */
async function currentRow(row) {
  return row.summary === trace.summary ? row : rowAt(row.lane.key, row.row, row.begin, row.id);
}

/**
 * The longest row in a period that is in one row of a lane.
 * @param {Lane} lane @param {number} row @param {Period} period
 * @param {boolean} mustBeInside Whether those that only overlap the period are passed over.
 */
async function longestRow(lane, row, {begin, end}, mustBeInside = false) {
  const {rows} = await trace.rows({
    kinds: SELECTABLE_KINDS, lane: lane.index, row, begin, end, sort: 'duration', descending: true,
    limit: mustBeInside ? 20 : 1,
  });
  return rows.find((each) => !mustBeInside || (each.begin >= begin && each.end <= end)) || null;
}

/** @param {Row | null} row */
async function select(row) {
  state.selected = row && await currentRow(row);
  if (state.selected) {
    state.cursor = state.selected.lane.key;
    state.isFollowing = false;
  }
  tell('selection', 'view');
}

/** @param {Lane} lane */
function uncoverLane(lane) {
  const {fold, hide} = state.keys;
  fold.delete(lane.key);
  hide.delete(lane.key);
  if (lane.group) {
    hide.delete(lane.group.key);
    if (isGroupFolded(lane.group) && !fold.delete(lane.group.key)) {
      fold.add(lane.group.key);
    }
  }
  tell('lanes');
}

/**
 * Selects a row and shows it: filling the view if `fit`, else moving the view only if need be.
 * @param {Row | null} given @param {boolean} fit
 */
async function goTo(given, fit) {
  const row = given && await currentRow(given);
  if (!row) {
    return;
  }
  await select(row);
  uncoverLane(row.lane);
  const length = state.end - state.begin;
  const isTiny = row.duration > 0 && row.duration < 3 * length / plotWidth();
  if (row.duration > 0 && (fit || isTiny || (!isInView(row) && row.duration > length))) {
    moveView(row.begin - row.duration / 8, row.end + row.duration / 8);
  } else if (fit) {
    // Far enough in to tell it from its neighbours, if events come evenly.
    const {begin, end, count} = trace.summary;
    const half = Math.min(length, Math.max((end - begin) / count * 100, 1000)) / 2;
    moveView(row.begin - half, row.begin + half);
  } else if (!isInView(row)) {
    moveView((row.begin + row.end - length) / 2, (row.begin + row.end + length) / 2);
  }
  scrollToRow(row);
}

/** @param {number} direction -1 or 1. */
async function selectNeighbour(direction) {
  const from = state.selected;
  if (from) {
    const {rows} = await trace.rows({
      kinds: SELECTABLE_KINDS, lane: from.lane.index, row: from.row, descending: direction < 0,
      limit: 100, ...(direction < 0 ? {end: from.begin} : {begin: from.begin}),
    });
    const next = rows.find(
        (row) => Math.sign(row.begin - from.begin || row.id - from.id) === direction);
    await goTo(next || null, false);
  }
}

/**
 * Goes up or down its lane, to the longest at the same time.
 * @param {number} direction
 */
async function selectAcross(direction) {
  const from = state.selected;
  if (!from) {
    return;
  }
  const order = [...from.lane.rows.filter((row) => row >= 0), EVENT_ROW, STATE_ROW];
  const inset = Math.min(from.duration / 2, 1);
  for (let place = order.indexOf(from.row) + direction; place in order; place += direction) {
    const found = await longestRow(
        from.lane, order[place], {begin: from.begin + inset, end: from.end - inset});
    if (found) {
      await goTo(found, false);
      return;
    }
  }
}

/** @param {string} name */
async function goToSlowest(name) {
  const {rows} =
      await trace.rows({kinds: ['span'], name, sort: 'duration', descending: true, limit: 1});
  await goTo(rows[0] || null, true);
}
