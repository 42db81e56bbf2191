// The address holds what the user has chosen, so that it can be sent, and Back works.

/** Changes of one sort that follow this closely are one step back. */
const GESTURE_MS = 600;

const addressing = {isReading: false, lastChange: '', lastTime: 0};

function currentAddress() {
  /** @type {[string, string][]} */
  const parts = [];
  if (!state.isFollowing && !showsAll()) {
    parts.push(['t', `${Math.round(state.begin)},${Math.round(state.end)}`]);
  }
  if (state.selected) {
    const {begin, row, id, lane} = state.selected;
    parts.push(['s', `${begin},${row},${id},${lane.key}`]);
  }
  if (state.search) {
    parts.push(['q', state.search]);
  }
  if (state.tab !== 'table') {
    parts.push(['tab', state.tab]);
  }
  for (const [sort, keys] of Object.entries(state.keys)) {
    keys.forEach((key) => parts.push([sort, key]));
  }
  state.charts.forEach(({name, field}) => parts.push(['chart', `${field},${name}`]));
  return `#${String(new URLSearchParams(parts)).replace(/%2C/g, ',').replace(/%3A/g, ':')}`;
}

/** @param {string} address */
function withoutValues(address) {
  return address.replace(/(^#|&)[tq]=[^&]*/g, '').replace(/^[#&]/, '');
}

function writeAddress() {
  const [address, old] = [currentAddress(), location.hash || '#'];
  if (addressing.isReading || address === old) {
    return;
  }
  const searchIn = (/** @type {string} */ hash) => new URLSearchParams(hash.slice(1)).get('q');
  const change = withoutValues(address) !== withoutValues(old) ? ''
      : searchIn(address) !== searchIn(old) ? 'search' : 'view';
  const goesOn = change !== '' && change === addressing.lastChange &&
      performance.now() - addressing.lastTime < GESTURE_MS * (change === 'search' ? 4 : 1);
  history[goesOn ? 'replaceState' : 'pushState'](null, '', address);
  Object.assign(addressing, {lastChange: change, lastTime: performance.now()});
}

async function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  Object.assign(addressing, {isReading: true, lastChange: ''});
  try {
    const [begin, row, id, ...key] = (given.get('s') || '').split(',');
    const lane = trace.summary.lanes.find((each) => each.key === key.join(','));
    const isWhole = [begin, row].every((number) => /^-?\d{1,18}$/.test(number));
    state.selected =
        lane && isWhole ? await rowAt(lane.key, Number(row), Number(begin), Number(id)) : null;
    state.search = given.get('q') || '';
    state.tab = TABS.find((tab) => tab === given.get('tab')) || 'table';
    for (const [sort, keys] of Object.entries(state.keys)) {
      keys.clear();
      given.getAll(sort).forEach((each) => keys.add(each));
    }
    state.charts = given.getAll('chart').map((text) => text.split(','))
        .map(([field, ...name]) => ({field, name: name.join(',')}));
    tell('lanes', 'selection', 'search', 'tab');
    const [from, until] = (given.get('t') || '').split(',').map(Number);
    if (from < until && Number.isFinite(until - from)) {
      zoomTo(from, until);
    } else {
      followEnd(true);
    }
    if (state.selected) {
      scrollToRow(state.selected);
    }
    // What was not understood must not become a step that Back leads to again and again.
    if (currentAddress() !== (location.hash || '#')) {
      history.replaceState(null, '', currentAddress());
    }
  } finally {
    addressing.isReading = false;
  }
}

function startAddress() {
  // Browsers refuse more than some twenty changes a second.
  on(['view', 'selection', 'search', 'lanes', 'tab'], oneAtATime(writeAddress, 60));
  addEventListener('popstate', () => attempt(readAddress));
}
