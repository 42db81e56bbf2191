// Drawing what lies over the lanes: loss, arrows, matches and the selection.

/**
 * The time that the user is dragging across.
 * @type {{period: Period | null}}
 */
const brush = {period: null};

function paintLosses() {
  // Joined, since the losses of several CPUs would add up to a darker red.
  const strips = [];
  for (const loss of loaded.losses.filter(isInView)) {
    const [x, width] = extentOf(loss, 2);
    const last = strips[strips.length - 1];
    if (last && x <= last.right) {
      last.right = Math.max(last.right, x + width);
    } else {
      strips.push({left: x, right: x + width});
    }
  }
  for (const {left, right} of strips) {
    paintBox(theme.loss, left, HEAD_HEIGHT - RATE_HEIGHT, right - left, 5);
    paintBox(theme.loss, left, HEAD_HEIGHT - RATE_HEIGHT, right - left, layout.height, 0.07);
  }
}

/** @param {number} x @param {number} y @param {number} angle */
function paintArrowHead(x, y, angle) {
  pen.beginPath();
  pen.moveTo(x, y);
  for (const side of [-0.45, 0.45]) {
    pen.lineTo(x - 7 * Math.cos(angle + side), y - 7 * Math.sin(angle + side));
  }
  pen.fill();
}

/** Whether the selection, or a thread that worked for it, was in this wait. */
function concernsSelection(/** @type {Period & {woken: Lane}} */ wake) {
  return [state.selected, ...loaded.path].some((row) => row && row.owner &&
      row.lane.key === wake.woken.key && wake.end > row.begin && wake.end <= row.end);
}

function paintWakes() {
  // More would hide the lanes. Zooming in shows each.
  const most = 60;
  const wakes = loaded.wakes.filter(({end}) => isInView({begin: end, end}))
      .sort((first, second) => (second.end - second.begin) - (first.end - first.begin))
      .filter((wake, place) => place < most || concernsSelection(wake));
  for (const wake of wakes) {
    const [from, to] = [boxOf(wake.waker, STATE_ROW), boxOf(wake.woken, STATE_ROW)];
    if (!from || !to || from.band === to.band) {
      continue;
    }
    const isStressed = concernsSelection(wake);
    const x = Math.round(xOf(wake.end)) + 0.5;
    const [start, end] = [from.top + from.height / 2, to.top + (to.top > from.top ? 0 : to.height)];
    pen.strokeStyle = pen.fillStyle = isStressed ? theme.text : theme.quiet;
    pen.globalAlpha = isStressed ? 1 : clamp(16 / wakes.length, 0.25, 0.7);
    pen.lineWidth = isStressed ? 1.5 : 1;
    pen.beginPath();
    pen.moveTo(x, start);
    pen.lineTo(x, end + (end > start ? -5 : 5));
    pen.stroke();
    pen.beginPath();
    pen.arc(x, start, 2, 0, 2 * Math.PI);
    pen.fill();
    paintArrowHead(x, end, (end > start ? 1 : -1) * Math.PI / 2);
  }
  pen.globalAlpha = 1;
}

/** @param {Place} place @param {string} colour */
function paintOutline(place, colour, lineWidth = 2) {
  const box = isInView(place) && boxOf(place.lane, place.row);
  if (box) {
    const [x, width] = extentOf(place, 0);
    const margin = place.begin === place.end ? 4 : 0.5;
    pen.strokeStyle = colour;
    pen.lineWidth = lineWidth;
    pen.beginPath();
    pen.roundRect(x - margin, box.top - 0.5, width + 2 * margin, box.height + 1, 3);
    pen.stroke();
  }
}

/** From a request's beginning through each piece of work for it to its end. */
function paintPath() {
  const [request, ...pieces] = loaded.path;
  const stops = pieces.length === 0 ? []
      : [{...request, end: request.begin}, ...pieces, {...request, begin: request.end}];
  const points = stops.flatMap((stop) => {
    const box = boxOf(stop.lane, stop.row);
    const x = (/** @type {number} */ time) => clamp(xOf(time), -1e5, 1e5);
    return box ? [{arrives: x(stop.begin), leaves: x(stop.end), y: box.top + box.height / 2}] : [];
  });
  pieces.forEach((piece) => paintOutline(piece, theme.accent, 1.5));
  pen.strokeStyle = pen.fillStyle = theme.accent;
  pen.lineWidth = 1.5;
  points.slice(1).forEach((to, place) => {
    const from = points[place];
    // A piece may begin before the last one has ended.
    const start = Math.min(from.leaves, to.arrives);
    const bend = Math.max((to.arrives - start) / 2, 16);
    pen.beginPath();
    pen.moveTo(start, from.y);
    pen.bezierCurveTo(start + bend, from.y, to.arrives - bend - 5, to.y, to.arrives - 5, to.y);
    pen.stroke();
    paintArrowHead(to.arrives, to.y, 0);
  });
}

/**
 * Tints its time, and gives its length on the ruler. Returns the edges of what that covers.
 * @param {Period | null} period
 */
function paintMeasure(period) {
  if (!period || !isInView(period) || period.end === period.begin) {
    return [0, 0];
  }
  const [x, width] = extentOf(period);
  paintBox(theme.accent, x, OVERVIEW_HEIGHT, width, layout.height, 0.05);
  paintBox(theme.accent, x, OVERVIEW_HEIGHT + RULER_HEIGHT - 2, width, 2);
  const text = durationText(period.end - period.begin);
  pen.font = `600 11px ${theme.font}`;
  const half = pen.measureText(text).width / 2 + 7;
  const middle = clamp(x + width / 2, layout.left + half, layout.width - half);
  pen.fillStyle = theme.accent;
  pen.beginPath();
  pen.roundRect(middle - half, OVERVIEW_HEIGHT + 3, 2 * half, RULER_HEIGHT - 4, 4);
  pen.fill();
  pen.fillStyle = theme.card;
  pen.fillText(text, middle - half + 7, OVERVIEW_HEIGHT + RULER_HEIGHT / 2 + 1.5);
  return [middle - half, middle + half];
}

/**
 * Of the bands that are fixed, or of the others.
 * @param {boolean} fixed
 */
function paintOutlines(fixed) {
  const isHere = (/** @type {Place} */ {lane}) =>
    (layout.byKey.get(lane.key) || {isFixed: false}).isFixed === fixed;
  loaded.hits.filter(isHere).forEach((hit) => paintOutline(hit, theme.hit, 1.25));
  if (state.selected && isHere(state.selected)) {
    paintOutline(state.selected, theme.text);
  }
}
