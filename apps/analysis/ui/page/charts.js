// Drawing what is on the timeline's axis beside the lanes: the ruler, the rate and charts.

function rulerTicks() {
  const scale = Math.max(Math.abs(state.begin), Math.abs(state.end));
  const pixel = (state.end - state.begin) / plotWidth();
  pen.font = `11px ${theme.font}`;
  const least = pixel * (pen.measureText(timeText(scale, pixel * 80, scale)).width + 44);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = Math.max(power * ([1, 2, 5].find((factor) => factor * power >= least) || 10), 1);
  const first = Math.ceil(state.begin / step);
  const length = clamp(Math.floor(state.end / step) - first + 1, 0, 100);
  return Array.from({length}, (_, place) => {
    const time = (first + place) * step;
    return {x: Math.round(xOf(time)), text: timeText(time, step, scale)};
  });
}

/** @param {{x: number, text: string}[]} ticks @param {number[]} covered */
function paintRuler(ticks, [left, right]) {
  pen.font = `11px ${theme.font}`;
  for (const {x, text} of ticks.filter(
      (tick) => tick.x > right || tick.x + 8 + pen.measureText(tick.text).width < left)) {
    paintBox(theme.line, x, OVERVIEW_HEIGHT + 5, 1, RULER_HEIGHT - 5);
    pen.fillStyle = theme.quiet;
    pen.fillText(text, x + 5, OVERVIEW_HEIGHT + RULER_HEIGHT / 2 + 1);
  }
}

/** The bins that are in view, each with its events per second. */
function rateBins() {
  const {begin, step, counts} = loaded.rate;
  return counts.map((count, bin) => ({
    begin: begin + bin * step, end: begin + (bin + 1) * step, count, rate: count / step * 1e9,
  })).filter(isInView);
}

function paintRate() {
  const bins = rateBins();
  const peak = Math.max(...bins.map(({rate}) => rate));
  for (const bin of bins.filter(({count}) => count > 0)) {
    const [x, width] = extentOf(bin);
    const height = Math.max(bin.rate / peak * (RATE_HEIGHT - 5), 1);
    paintBox(theme.accent, Math.round(x), HEAD_HEIGHT - 1 - height,
             Math.max(Math.round(x + width) - Math.round(x) - 1, 1), height, 0.55);
  }
  paintBox(theme.line, layout.left, HEAD_HEIGHT - 1, plotWidth(), 1);
}

/** The whole trace, with a frame around what is in view. */
function paintOverview() {
  const whole = wholePeriod();
  const place = (/** @type {number} */ time) => Math.round(
      layout.left + (time - whole.begin) / (whole.end - whole.begin) * plotWidth());
  const paint = (/** @type {string} */ colour, /** @type {Period} */ {begin, end},
                 /** @type {number} */ height, alpha = 1, leastWidth = 1) =>
    paintBox(colour, place(begin), OVERVIEW_HEIGHT - 1 - height,
             Math.max(place(end) - place(begin), leastWidth), height, alpha);
  paintBox(theme.stripe, layout.left, 0, plotWidth(), OVERVIEW_HEIGHT);
  if (loaded.overview) {
    const {begin, step, counts} = loaded.overview.rate;
    const peak = Math.max(...counts, 1);
    counts.forEach((count, bin) => paint(
        theme.quiet, {begin: begin + bin * step, end: begin + (bin + 1) * step},
        Math.ceil(count / peak * (OVERVIEW_HEIGHT - 5)), 0.35));
    loaded.overview.losses.forEach((loss) => paint(theme.loss, loss, 3));
  }
  loaded.allHits.forEach(({begin}) => paint(theme.hit, {begin, end: begin}, 9, 1, 2));
  if (!showsAll()) {
    paint(theme.accent, state, OVERVIEW_HEIGHT, 0.2);
    for (const edge of [state.begin, state.end]) {
      paint(theme.accent, {begin: edge, end: edge}, OVERVIEW_HEIGHT, 1, 2);
    }
  }
  paintBox(theme.line, layout.left, OVERVIEW_HEIGHT - 1, plotWidth(), 1);
}

/** Those in view and, for a counter, the one that holds as the view begins. */
function chartPoints(/** @type {Band} */ band, /** @type {number[]} */ numbers) {
  const all = unpackFours(numbers, ([time, least, most, last]) => ({time, least, most, last}));
  return all.filter(({time}, place) => time <= state.end && (time >= state.begin ||
      (!band.chart && (place + 1 === all.length || all[place + 1].time >= state.begin))));
}

/** A counter's value holds until the next. A field's values are dots. */
function paintChart(/** @type {Band} */ band, /** @type {number[]} */ numbers) {
  const points = chartPoints(band, numbers);
  const low = Math.min(...points.map(({least}) => least), band.chart ? Infinity : 0);
  const high = Math.max(...points.map(({most}) => most));
  if (points.length === 0) {
    return;
  }
  const [top, bottom] = [yOf(band) + 5, yOf(band) + band.height - 4];
  const yFor = (/** @type {number} */ value) =>
    high > low ? bottom - (value - low) / (high - low) * (bottom - top) : bottom;
  const colour = colourOfText(band.chart ? band.chart.name : band.label);
  points.forEach(({time, least, most, last}, place) => {
    const end = place + 1 < points.length ? points[place + 1].time : trace.summary.end;
    const [x, width] = extentOf({begin: time, end});
    if (band.chart) {
      const size = points.length > plotWidth() / 3 ? 2 : 3;
      paintBox(theme.accent, x - size / 2, yFor(most) - size / 2, size,
               yFor(least) - yFor(most) + size, 0.8);
      return;
    }
    const [left, right] = [Math.round(x), Math.max(Math.round(x + width), Math.round(x) + 1)];
    const before = place > 0 ? points[place - 1].last : last;
    const [upper, lower] = [yFor(Math.max(most, before)), yFor(Math.min(least, before))];
    paintBox(colour, left, yFor(last), right - left, bottom - yFor(last), 0.4);
    paintBox(colour, left, yFor(last) - 0.75, right - left, 1.5);
    paintBox(colour, left, upper, Math.min(right - left, 2), lower - upper);
  });
  if (!band.isFolded) {
    paintChartLabel(chartValueText(band, high), top + 3);
    if (low !== 0 && low !== high) {
      paintChartLabel(chartValueText(band, low), bottom - 4);
    }
  }
}

/** @param {Band} band @param {number} value */
function chartValueText(band, value) {
  return band.chart && band.chart.field.endsWith('_ns') ? durationText(value) : valueText(value);
}

/** @param {string} text @param {number} y */
function paintChartLabel(text, y) {
  pen.font = `10px ${theme.font}`;
  paintBox(theme.card, layout.left + 2, y - 6, pen.measureText(text).width + 6, 12, 0.8);
  pen.fillStyle = theme.quiet;
  pen.fillText(text, layout.left + 5, y + 0.5);
}
