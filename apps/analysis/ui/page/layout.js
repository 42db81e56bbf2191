// Where the bands of the timeline are, and where a time is.

const OVERVIEW_HEIGHT = 22;
const RULER_HEIGHT = 22;
const RATE_HEIGHT = 36;
const HEAD_HEIGHT = OVERVIEW_HEIGHT + RULER_HEIGHT + RATE_HEIGHT;
const SPAN_HEIGHT = 18;
/** A lane of overlapping spans has this many rows of full height, and the rest are thin. */
const FULL_ROWS = 3;

const layout = {
  /** @type {Band[]} */
  bands: [],
  /** @type {Map<string, Band>} */
  byKey: new Map(),
  width: 0,
  height: 0,
  /** Where the labels end. */
  left: 0,
  /** Where the bands that scroll begin. */
  fixedBottom: HEAD_HEIGHT,
  scroll: 0,
};

/** @param {number} time */
function xOf(time) {
  return layout.left + (time - state.begin) / (state.end - state.begin) * plotWidth();
}

/** @param {number} x */
function timeAt(x) {
  return state.begin + (x - layout.left) / plotWidth() * (state.end - state.begin);
}

function plotWidth() {
  return Math.max(layout.width - layout.left, 1);
}

/** @param {Band} band */
function yOf(band) {
  return band.top - (band.isFixed ? 0 : layout.scroll);
}

/** @param {number} margin */
function bandsInView(margin = 0) {
  return layout.bands.filter((band) => band.isFixed ||
      (yOf(band) + band.height > layout.fixedBottom - margin &&
       yOf(band) < layout.height + margin));
}

/** @param {number} y */
function bandAt(y) {
  return bandsInView().find((band) => y >= yOf(band) && y < yOf(band) + band.height);
}

/**
 * Where a row is on the screen; null if its lane is hidden. A row that is not laid out is at the
 * bottom of its lane, or of its folded group.
 * @param {Lane} lane @param {number} row
 */
function boxOf(lane, row) {
  const band = layout.byKey.get(lane.key) ||
      (lane.group && !state.keys.hide.has(lane.key) ? layout.byKey.get(lane.group.key) : undefined);
  if (!band) {
    return null;
  }
  const {top, height} = band.rows.get(row) || {top: band.height - 9, height: 7};
  return {top: yOf(band) + top, height, band};
}

/** @param {Group} group */
function isGroupFolded(group) {
  return (group.isAside && trace.summary.groups.length > 1) !== state.keys.fold.has(group.key);
}

/** @param {string} key @param {string} label @param {Partial<Band>} more @returns {Band} */
function newBand(key, label, more) {
  return {key, label, top: 0, height: 24, isFixed: false, isFolded: false, rows: new Map(),
    thinRows: 0, ...more};
}

/** @param {Lane} lane */
function laneBand(lane) {
  const band = newBand(lane.key, lane.label, {lane, isFolded: state.keys.fold.has(lane.key)});
  if (lane.kind === 'counter') {
    band.height = band.isFolded ? 20 : 44;
    band.rows.set(EVENT_ROW, {top: 3, height: band.height - 5});
    return band;
  }
  const spanRows = lane.rows.filter((row) => row >= 0);
  const {selected} = state;
  let top = 3;
  const add = (/** @type {number} */ row, /** @type {number} */ height) => {
    band.rows.set(row, {top, height: height - 1});
    top += height;
  };
  (band.isFolded ? spanRows.slice(0, 1) : spanRows).forEach((row, place) => {
    const isThin = lane.kind === 'overlaps' && place >= FULL_ROWS &&
        !state.keys.tall.has(lane.key) &&
        !(selected && selected.lane.key === lane.key && selected.row === row);
    band.thinRows += Number(isThin);
    add(row, band.isFolded ? 9 : isThin ? 4 : SPAN_HEIGHT);
  });
  const hasStates = lane.rows.includes(STATE_ROW);
  if (lane.rows.includes(EVENT_ROW) && !(band.isFolded && spanRows.length > 0)) {
    add(EVENT_ROW, band.isFolded || spanRows.length > 0 || hasStates ? 9 : SPAN_HEIGHT);
  }
  if (hasStates) {
    add(STATE_ROW, band.isFolded ? 6 : band.rows.size > 0 ? 13 : SPAN_HEIGHT);
  } else if (band.rows.size === 0) {
    add(SCHEDULER_ROW, SPAN_HEIGHT);
  }
  band.height = Math.max(top + 3, 20);
  return band;
}

/** Returns the height of all. */
function arrangeBands() {
  const {lanes, groups} = trace.summary;
  const {pin, hide} = state.keys;
  const first = [
    ...state.charts.map((chart) => newBand(
        `chart:${chart.field},${chart.name}`,
        `${chart.field} of ${chart.name}${isAggregated() ? ', where kept' : ''}`,
        {chart, height: 56})),
    ...lanes.filter(({key}) => pin.has(key) && !hide.has(key)).map(laneBand),
  ];
  const rest = groups.filter((group) => !hide.has(group.key)).flatMap((group) => {
    const isFolded = isGroupFolded(group);
    const own = isFolded ? [] : group.lanes.map((index) => lanes[index]);
    return [newBand(group.key, group.label, {group, isFolded}),
      ...own.filter(({key}) => !pin.has(key) && !hide.has(key)).map(laneBand)];
  });
  layout.bands = [...first, ...rest];
  layout.byKey = new Map(layout.bands.map((band) => [band.key, band]));
  layout.fixedBottom = HEAD_HEIGHT;
  let top = HEAD_HEIGHT;
  layout.bands.forEach((band, place) => {
    band.top = top;
    top += band.height;
    // The others must keep some room.
    band.isFixed = place < first.length && top < layout.height - 60;
    layout.fixedBottom = band.isFixed ? top : layout.fixedBottom;
  });
  return top;
}
