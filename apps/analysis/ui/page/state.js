// What the user has chosen, and who hears when that changes.

/**
 * Set before anything is drawn.
 * @type {Trace}
 */
// eslint-disable-next-line prefer-const
let trace;

const state = {
  begin: 0,
  end: 1,
  /** Whether the view moves along with a running session. */
  isFollowing: false,
  /**
   * The time that the table lists, or null for all.
   * @type {Period | null}
   */
  listed: null,
  search: '',
  /** @type {Row | null} */
  selected: null,
  /** @type {Tab} */
  tab: 'table',
  /** @type {FieldChart[]} */
  charts: [],
  /** Each has the keys of bands. One that is folded at first is open if it is in `fold`. */
  keys: {fold: new Set(), pin: new Set(), hide: new Set(), tall: new Set()},
  /** The key of the band that the keyboard acts on. */
  cursor: '',
};

/** @type {{topics: Topic[], hear: () => void}[]} */
const listeners = [];

/** @param {Topic[]} topics @param {() => void} hear */
function on(topics, hear) {
  listeners.push({topics, hear});
}

/** @param {Topic[]} changed */
function tell(...changed) {
  for (const {topics, hear} of listeners) {
    if (topics.some((topic) => changed.includes(topic))) {
      hear();
    }
  }
}

/** @returns {Period} */
function wholePeriod() {
  const {begin, end} = trace.summary;
  const margin = end > begin ? Math.ceil((end - begin) / 200) : 500;
  return {begin: begin - margin, end: end + margin};
}

function showsAll() {
  const whole = wholePeriod();
  return state.begin === whole.begin && state.end === whole.end;
}

/**
 * Leaves the table as it is.
 * @param {number} begin @param {number} end
 */
function moveView(begin, end) {
  const shortest = 20;
  let {begin: least, end: most} = wholePeriod();
  // A span may reach beyond the range that was read.
  if (state.selected) {
    least = Math.min(least, state.selected.begin - state.selected.duration / 8);
    most = Math.max(most, state.selected.end + state.selected.duration / 8);
  }
  const length = Math.min(Math.max(end - begin, shortest), most - least);
  state.begin = clamp((begin + end - length) / 2, least, most - length);
  state.end = length === most - least ? most : state.begin + length;
  state.isFollowing = false;
  tell('view');
}

/** @param {number} begin @param {number} end */
function zoomTo(begin, end) {
  moveView(begin, end);
  state.listed = showsAll() ? null : {begin: state.begin, end: state.end};
  tell('listed');
}

function zoomToAll() {
  const {begin, end} = wholePeriod();
  zoomTo(begin, end);
}

/** @param {number} factor @param {number} fixed The time that stays in place. */
function zoomBy(factor, fixed) {
  const scale = Math.max(factor, 20 / (state.end - state.begin));
  zoomTo(fixed - (fixed - state.begin) * scale, fixed + (state.end - fixed) * scale);
}

/** @param {number} time */
function panBy(time) {
  zoomTo(state.begin + time, state.end + time);
}

/**
 * Shows the latest, for as long a time as now or else all.
 * @param {boolean} all
 */
function followEnd(all) {
  const whole = wholePeriod();
  const length = state.end - state.begin;
  zoomTo(all ? whole.begin : trace.summary.end - length, all ? whole.end : trace.summary.end);
  state.isFollowing = trace.summary.isLive;
  tell('view');
}

/** @param {keyof state['keys']} sort @param {string} key */
function toggleKey(sort, key) {
  if (!state.keys[sort].delete(key)) {
    state.keys[sort].add(key);
  }
  tell('lanes');
}

/** @param {FieldChart} chart */
function toggleChart(chart) {
  const others =
      state.charts.filter(({name, field}) => name !== chart.name || field !== chart.field);
  state.charts = others.length < state.charts.length ? others : [...others, chart];
  tell('lanes');
}

/** @param {Tab} tab */
function openTab(tab) {
  state.tab = tab;
  tell('tab');
}

/**
 * A new search looks at the whole trace, until the user zooms.
 * @param {string} text
 */
function searchFor(text) {
  state.search = text;
  state.listed = text === '' && !showsAll() ? {begin: state.begin, end: state.end} : null;
  state.tab = 'table';
  tell('search', 'listed', 'tab');
}
