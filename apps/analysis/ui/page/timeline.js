// The timeline as a whole: its size, its scrolling, and the order in which it is drawn.

const scroller = byId('timeline');

function paintTimeline() {
  const ratio = devicePixelRatio;
  const size = [layout.width, layout.height].map((length) => Math.round(length * ratio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) {
    [canvas.width, canvas.height] = size;
  }
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.textBaseline = 'middle';
  paintBox(theme.card, 0, 0, layout.width, layout.height);
  const ticks = rulerTicks();
  clipped(0, layout.height, () => ticks.forEach(
      ({x}) => paintBox(theme.grid, x, OVERVIEW_HEIGHT + RULER_HEIGHT, 1, layout.height)));
  for (const fixed of [false, true]) {
    const [top, bottom] =
        fixed ? [HEAD_HEIGHT, layout.fixedBottom] : [layout.fixedBottom, layout.height];
    clipped(top, bottom, () => {
      bandsInView().filter((band) => band.isFixed === fixed).forEach(paintBand);
      paintOutlines(fixed);
    });
  }
  clipped(HEAD_HEIGHT, layout.height, () => {
    paintBox(theme.line, layout.left, layout.fixedBottom - 1, plotWidth(), 1);
    paintWakes();
    paintPath();
  });
  clipped(0, layout.height, () => {
    paintOverview();
    paintRate();
    paintLosses();
    paintRuler(ticks, paintMeasure(brush.period || state.selected));
  });
  tell('painted');
}

let isPaintDue = false;

function repaint() {
  if (!isPaintDue) {
    isPaintDue = true;
    attempt(async () => {
      await new Promise(requestAnimationFrame);
      isPaintDue = false;
      paintTimeline();
    });
  }
}

const reloadPicture = oneAtATime(loadPicture);

function refreshTimeline() {
  layout.scroll = scroller.scrollTop;
  reloadPicture();
  repaint();
}

function rearrange() {
  layout.width = scroller.clientWidth;
  layout.height = scroller.clientHeight;
  layout.left = Math.round(clamp(layout.width * 0.24, 108, 220));
  byId('screen').style.height = `${layout.height}px`;
  byId('screen').style.setProperty('--labels', `${layout.left}px`);
  byId('extent').style.height = `${arrangeBands()}px`;
  refreshTimeline();
}

/** Scrolls no further than needed. Its top counts most. */
function scrollIntoView(/** @type {number} */ top, /** @type {number} */ bottom) {
  scroller.scrollTop += Math.min(Math.max(bottom + 4 - layout.height, 0), top - layout.fixedBottom);
  refreshTimeline();
}

/**
 * Brings it into view with the rows below it, which have its children.
 * @param {Row} row
 */
function scrollToRow(row) {
  const box = boxOf(row.lane, row.row);
  if (box && !box.band.isFixed) {
    scrollIntoView(box.top - 24, yOf(box.band) + box.band.height);
  }
}

function startTimeline() {
  on(['trace', 'lanes', 'selection'], rearrange);
  on(['trace'], oneAtATime(loadOverview));
  on(['view'], refreshTimeline);
  scroller.addEventListener('scroll', refreshTimeline);
  new ResizeObserver(rearrange).observe(scroller);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
    Object.assign(theme, readTheme());
    repaint();
  });
}
