// What is under the pointer. It is found again after each painting, so it follows the zoom.

const pointer = {
  /**
   * On the canvas; null when it is elsewhere.
   * @type {{x: number, y: number} | null}
   */
  at: null,
  isDragging: false,
  /** The mark whose fields were last asked for, and its row. */
  key: '',
  /** @type {Row | null} */
  row: null,
};

/** @param {number} x @param {number} y */
function markAt(x, y) {
  const band = x >= layout.left && y >= HEAD_HEIGHT ? bandAt(y) : undefined;
  const rows = band && loaded.marks.get(band.key);
  if (!band || !band.lane || !rows) {
    return null;
  }
  const [row] = [...band.rows].find(([, box]) => y - yOf(band) < box.top + box.height + 1) || [NaN];
  const distance = (/** @type {Mark} */ mark) =>
    Math.max(xOf(mark.begin) - x, x - xOf(mark.end), 0);
  const rank = (/** @type {Mark} */ mark) => distance(mark) + (mark.isFaint ? 10 : 0);
  const [mark] = (rows.get(row) || []).filter((each) => distance(each) <= 4)
      .sort((first, second) => rank(first) - rank(second));
  return mark ? {lane: band.lane, row, mark} : null;
}

/**
 * All that was lost in the gaps that reach a pixel.
 * @param {number} x
 */
function lossTextAt(x) {
  const gaps = loaded.losses.filter((loss) => xOf(loss.begin) <= x + 1 && xOf(loss.end) >= x - 2);
  const sum = (/** @type {'events' | 'packets' | 'earlier'} */ key) =>
    gaps.reduce((total, gap) => total + gap[key], 0);
  const parts = [
    sum('events') > 0 && counted(sum('events'), 'event'),
    sum('packets') > 0 && counted(sum('packets'), 'whole packet'),
    sum('earlier') > 0 && `${counted(sum('earlier'), 'event')} at or before the start of the trace`,
  ];
  const period = {
    begin: Math.min(...gaps.map(({begin}) => begin)), end: Math.max(...gaps.map(({end}) => end)),
  };
  return gaps.length > 0 &&
      `Lost ${parts.filter(Boolean).join(' and ')} from ${periodText(period)}`;
}

const loadHoveredRow = oneAtATime(async () => {
  const {key} = pointer;
  const found = pointer.at && markAt(pointer.at.x, pointer.at.y);
  const row = found && await longestRow(found.lane, found.row, found.mark, true);
  if (key === pointer.key) {
    pointer.row = row;
    showTooltip();
  }
}, 30);

/** @param {{lane: Lane, row: number, mark: Mark}} found @returns {Child[]} */
function describeMark({lane, row, mark}) {
  const key = `${lane.key} ${row} ${mark.begin} ${mark.end}`;
  if (mark.count > 1) {
    const noun = row === EVENT_ROW ? 'event' : row === STATE_ROW ? 'state'
        : lane.kind === 'cpu' ? 'run' : 'span';
    return [element('p', 'heading', counted(mark.count, noun)),
      element('p', '', 'such as ', named(mark.name)),
      element('p', 'quiet', mark.isFaint ? 'This report has not kept them all.'
                                         : 'Zoom in to tell them apart.')];
  }
  if (key !== pointer.key) {
    Object.assign(pointer, {key, row: null});
    loadHoveredRow();
  }
  const known = pointer.row;
  const facts = known && known.kind === 'state' && stateFacts(known);
  const more = facts ? [facts.other && `${facts.relation} ${facts.other}`, facts.stack]
      : [known && payloadText(known)];
  const length = known ? lengthText(known)
      : row !== EVENT_ROW && durationText(mark.end - mark.begin);
  return [element('p', 'heading', named(mark.name), element('span', 'length', length)),
    ...more.map((text) => text && element('p', '', text.slice(0, 400))),
    element('p', 'quiet', `at ${timeText(mark.begin)} in ${lane.label}`)];
}

/** @param {Band} band @param {number} x */
function describeChart(band, x) {
  const points = chartPoints(band, loaded.charts.get(band.key) || []);
  const distance = (/** @type {{time: number}} */ {time}) => Math.abs(xOf(time) - x);
  const point = band.chart ? points.filter((each) => distance(each) < 8)
      .sort((first, second) => distance(first) - distance(second))[0]
      : points.filter(({time}) => xOf(time) <= x + 1).pop();
  if (!point) {
    return [];
  }
  const values = distance(point) < 8 && point.least < point.most ? [point.least, point.most]
                                                                : [point.last];
  return [element('p', 'heading', band.label, element(
      'span', 'length', values.map((value) => chartValueText(band, value)).join(' to '))),
  element('p', 'quiet', `${band.chart ? 'at' : 'since'} ${timeText(point.time)}`)];
}

/** @param {number} x @param {number} y @returns {Child[]} */
function describePoint(x, y) {
  if (x < layout.left || y < HEAD_HEIGHT - RATE_HEIGHT) {
    return [];
  }
  const found = markAt(x, y);
  const band = y >= HEAD_HEIGHT && bandAt(y);
  const bin = y < HEAD_HEIGHT && rateBins().find(({end}) => xOf(end) > x);
  const loss = lossTextAt(x);
  canvas.style.cursor = found ? 'pointer' : '';
  return [
    ...(found ? describeMark(found) : band ? describeChart(band, x) : []),
    bin && element('p', '', `${counted(bin.count, 'event')} in ` +
        `${durationText(bin.end - bin.begin)}, ${countText(bin.rate)} per second`),
    loss && element('p', 'lost', loss),
  ].filter(Boolean);
}

function showTooltip() {
  const tip = byId('tip');
  const {at} = pointer;
  const lines = at && !pointer.isDragging ? describePoint(at.x, at.y) : [];
  tip.hidden = lines.length === 0;
  fill(tip, ...lines);
  if (at) {
    const {left, top} = canvas.getBoundingClientRect();
    const [x, y] = [left + at.x, top + at.y];
    const below = y + 18 + tip.offsetHeight <= innerHeight - 4;
    tip.style.left = `${clamp(x + 12, 4, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${Math.max(below ? y + 18 : y - 10 - tip.offsetHeight, 4)}px`;
  }
}
