// Drawing spans, events and states.

const canvas = /** @type {HTMLCanvasElement} */ (byId('canvas'));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
const theme = readTheme();

/**
 * @param {string} colour @param {number} x @param {number} y @param {number} width
 * @param {number} height
 */
function paintBox(colour, x, y, width, height, alpha = 1) {
  pen.fillStyle = colour;
  pen.globalAlpha = alpha;
  pen.fillRect(x, y, width, height);
  pen.globalAlpha = 1;
}

/**
 * Its left edge and width, cut to a little more than the plot.
 * @param {Period} period
 */
function extentOf({begin, end}, leastWidth = 1) {
  const left = Math.max(xOf(begin), layout.left - 8);
  return [left, Math.max(Math.min(xOf(end), layout.width + 8) - left, leastWidth)];
}

/** @param {Period} period */
function isInView({begin, end}) {
  return end >= state.begin && begin <= state.end;
}

/** @param {number} top @param {number} bottom @param {() => void} paint */
function clipped(top, bottom, paint) {
  pen.save();
  pen.beginPath();
  pen.rect(layout.left, top, plotWidth(), bottom - top);
  pen.clip();
  paint();
  pen.restore();
}

/** As much of a name as fits, and its duration if that does too. */
function fittingLabel(/** @type {Mark} */ mark, /** @type {number} */ room) {
  const fits = (/** @type {string} */ text) => pen.measureText(text).width <= room;
  const name = printable(mark.name.text.slice(0, 300));
  const short = name.replace(/^\w+:(?!:)/, '');
  const whole = [`${name}  ${durationText(mark.end - mark.begin)}`, name, short].find(fits);
  const letters = Math.floor(short.length * room / pen.measureText(`${short}…`).width) - 1;
  return whole || (letters >= 2 ? `${short.slice(0, letters)}…` : '');
}

/** @param {Mark[]} marks @param {number} top @param {number} height */
function paintIntervals(marks, top, height) {
  const pixel = (state.end - state.begin) / plotWidth();
  pen.font = `${height > 14 ? 11 : 10}px ${theme.font}`;
  for (const mark of marks.filter(isInView)) {
    const [x, width] = extentOf(mark);
    const isAsleep = mark.name.kind === 'sleeping';
    const density = mark.busy / Math.max(mark.end - mark.begin, pixel);
    const alpha = mark.isFaint ? 0.18 : isAsleep ? 0.22 : clamp(0.7 + density, 0, 1);
    if (mark.count > 1 || width < 5) {
      // On whole pixels, so that no seams show between neighbours.
      const left = Math.floor(x);
      paintBox(colourOf(mark.name), left, top, Math.max(Math.round(x + width) - left, 1), height,
               alpha);
      continue;
    }
    pen.fillStyle = colourOf(mark.name);
    pen.globalAlpha = alpha;
    pen.beginPath();
    pen.roundRect(x, top, width - 0.75, height, Math.min(2.5, height / 4));
    pen.fill();
    pen.globalAlpha = 1;
    const start = Math.max(x, layout.left) + 4;
    const room = Math.min(x + width, layout.width) - start - 3;
    if (room > 16 && height > 10) {
      pen.fillStyle = isAsleep ? theme.quiet : theme.ink;
      pen.fillText(fittingLabel(mark, room), start, top + height / 2 + 0.5);
    }
  }
}

/** @param {Mark[]} marks @param {number} top @param {number} height */
function paintEvents(marks, top, height) {
  const visible = marks.filter(isInView);
  const half = Math.min(height / 2, 5);
  const middle = top + height / 2;
  for (const mark of visible) {
    const [x, width] = extentOf(mark);
    if (mark.isFaint || mark.count > 1 || visible.length > plotWidth() / 6) {
      paintBox(colourOf(mark.name), Math.floor(x), middle - half, Math.ceil(width), 2 * half,
               mark.isFaint ? 0.18 : 1);
      continue;
    }
    pen.beginPath();
    pen.moveTo(x, middle - half);
    pen.lineTo(x + half * 0.8, middle);
    pen.lineTo(x, middle + half);
    pen.lineTo(x - half * 0.8, middle);
    pen.closePath();
    pen.fillStyle = colourOf(mark.name);
    pen.fill();
    pen.strokeStyle = theme.quiet;
    pen.lineWidth = 0.5;
    pen.stroke();
  }
}

/** @param {Band} band */
function paintBand(band) {
  const top = yOf(band);
  const points = loaded.charts.get(band.key);
  const marks = loaded.marks.get(band.key);
  if (band.group) {
    paintBox(theme.stripe, layout.left, top, plotWidth(), band.height);
  } else if (points) {
    paintChart(band, points);
  } else if (marks) {
    for (const [row, box] of band.rows) {
      (row === EVENT_ROW ? paintEvents : paintIntervals)(
          marks.get(row) || [], top + box.top, box.height);
    }
  }
  paintBox(theme.grid, layout.left, top + band.height - 1, plotWidth(), 1);
}
