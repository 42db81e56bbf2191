// The keys, which work wherever the focus is unless a control needs them, and their help.

/**
 * The selection stays in place if it is in view.
 * @param {number} factor
 */
function zoomByKey(factor) {
  const {selected} = state;
  const {begin, end} = selected && isInView(selected) ? selected : state;
  zoomBy(factor, (Math.max(begin, state.begin) + Math.min(end, state.end)) / 2);
}

/** @param {number} direction */
function panByKey(direction) {
  panBy(direction * (state.end - state.begin) / 5);
}

/** @param {number} steps */
function moveCursor(steps) {
  const place = layout.bands.findIndex(({key}) => key === state.cursor);
  const band = layout.bands[clamp(place < 0 ? 0 : place + steps, 0, layout.bands.length - 1)];
  if (band) {
    state.cursor = band.key;
    fill(byId('spoken'), band.label);
    if (band.isFixed) {
      repaint();
    } else {
      scrollIntoView(yOf(band), yOf(band) + band.height);
    }
  }
}

/** @param {(band: Band) => unknown} act */
function atCursor(act) {
  const band = layout.byKey.get(state.cursor);
  return band ? act(band) : moveCursor(0);
}

/** @param {Band} band */
async function enterBand(band) {
  if (!band.lane) {
    foldBand(band);
    return;
  }
  for (const row of band.rows.keys()) {
    const found = await longestRow(band.lane, row, state);
    if (found) {
      await goTo(found, false);
      return;
    }
  }
}

/** @param {Band} band */
function hideAtCursor(band) {
  moveCursor(band === layout.bands[layout.bands.length - 1] ? -1 : 1);
  hideBand(band);
}

async function fitSelection() {
  await goTo(state.selected, true);
  zoomTo(state.begin, state.end);
}

function toggleFollowing() {
  if (state.isFollowing) {
    moveView(state.begin, state.end);
  } else if (trace.summary.isLive) {
    followEnd(showsAll());
  }
}

function showHelp() {
  /** @type {HTMLDialogElement} */ (byId('help')).showModal();
}

/**
 * Each has its keys as help shows them, what they do, and an action by key.
 * @type {[string, string, Record<string, () => unknown>][]}
 */
const KEYS = [
  ['W S + −', 'Zoom in, and out', {
    'w': () => zoomByKey(0.5), '+': () => zoomByKey(0.5), '=': () => zoomByKey(0.5),
    's': () => zoomByKey(2), '-': () => zoomByKey(2),
  }],
  ['A D', 'Move earlier, and later', {a: () => panByKey(-1), d: () => panByKey(1)}],
  ['0', 'Show the whole trace', {0: zoomToAll}],
  ['F', 'Fit the selection', {f: fitSelection}],
  ['↑ ↓', 'Go to the lane above, and below', {
    ArrowUp: () => moveCursor(-1), ArrowDown: () => moveCursor(1),
    PageUp: () => moveCursor(-10), PageDown: () => moveCursor(10),
  }],
  ['Enter', 'Select the longest span of the lane', {Enter: () => atCursor(enterBand)}],
  ['← →', 'Select the previous, and the next; or else move', {
    ArrowLeft: () => state.selected ? selectNeighbour(-1) : panByKey(-1),
    ArrowRight: () => state.selected ? selectNeighbour(1) : panByKey(1),
  }],
  ['Shift+↑ Shift+↓', 'Select the span around it, and what is inside or below', {
    'Shift+ArrowUp': () => selectAcross(-1), 'Shift+ArrowDown': () => selectAcross(1),
  }],
  ['Space P E', 'Fold the lane, pin it, and expand its thin rows', {
    ' ': () => atCursor(foldBand), 'p': () => atCursor(pinBand),
    'e': () => atCursor(({key}) => toggleKey('tall', key)),
  }],
  ['H Shift+H', 'Hide the lane, and show all again',
    {'h': () => atCursor(hideAtCursor), 'Shift+h': showHiddenBands}],
  ['/', 'Search', {'/': () => searchBox.select()}],
  ['N Shift+N', 'Go to the next row of the table, and the previous',
    {'n': () => stepThroughTable(1), 'Shift+n': () => stepThroughTable(-1)}],
  ['1 2 3 4', 'Go to the table, latency, events, and the flame graph', {
    1: () => enterTab('table'), 2: () => enterTab('latency'), 3: () => enterTab('events'),
    4: () => enterTab('flame'),
  }],
  ['I', 'Go to the details, where Tab reaches each link', {i: enterDetails}],
  ['L', 'Follow a running session, or stop', {l: toggleFollowing}],
  ['Esc', 'Go back to the timeline, or clear the selection', {
    Escape: () => [scroller, document.body].some((each) => each === document.activeElement)
      ? select(null) : scroller.focus(),
  }],
  ['?', 'Show this help', {'?': showHelp}],
];

/** Keys act in turn, so that a quick second one finds what the first has selected. */
let lastKeyAction = Promise.resolve();

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const isTyping = target.matches('input[type=search], select') && event.key !== 'Escape';
  const isPanelsOwn = /^(Enter| |Arrow(Up|Down)|Page\w+)$/.test(event.key) &&
      target.closest('button, input, summary, #panels') !== null;
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || isTyping ||
      isPanelsOwn || target.closest('dialog')) {
    return;
  }
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const actions = Object.assign({}, ...KEYS.map(([, , byKey]) => byKey));
  const action = (event.shiftKey && actions[`Shift+${key}`]) || actions[key];
  if (action) {
    event.preventDefault();
    const before = lastKeyAction;
    lastKeyAction = attempt(() => key === '/' ? action() : before.then(action));
  }
}

function startKeyboard() {
  addEventListener('keydown', pressKey);
  fill(byId('keys'), ...KEYS.flatMap(([keys, meaning]) => [
    element('dt', '', ...keys.split(' ').map((key) => element('kbd', '', key))),
    element('dd', '', meaning)]));
  fill(byId('legend'), ...[['running', 'running'], ['runnable', 'waiting for a CPU'],
    ['sleeping', 'blocked or sleeping'], ['disk', 'waiting for disk']].map(
      ([kind, text]) => named({kind, text})));
}
