// The mouse and fingers on the timeline.

/** @param {MouseEvent} event */
function pointOf(event) {
  const {left, top} = canvas.getBoundingClientRect();
  return {x: event.clientX - left, y: event.clientY - top};
}

/** @param {number} x @param {number} y */
async function rowUnder(x, y) {
  const found = markAt(x, y);
  if (found) {
    return longestRow(found.lane, found.row, found.mark, true);
  }
  const band = y >= HEAD_HEIGHT && bandAt(y);
  if (!band || !loaded.charts.has(band.key)) {
    return null;
  }
  const {rows} = await trace.rows({
    kinds: KINDS_WITH_FIELDS, end: timeAt(x + 3), descending: true, limit: 1,
    ...(band.lane ? {lane: band.lane.index} : {name: band.chart && band.chart.name}),
  });
  return rows[0] || null;
}

/** @param {WheelEvent} event */
function turnWheel(event) {
  const {x} = pointOf(event);
  // Over the labels it scrolls the lanes.
  if (x < layout.left && !event.ctrlKey) {
    return;
  }
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33;
  const [across, down] = [event.deltaX * unit, event.deltaY * unit];
  if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
    panBy((across || down) / plotWidth() * (state.end - state.begin));
  } else {
    zoomBy(Math.exp(clamp(down, -600, 600) * 0.003), timeAt(Math.max(x, layout.left)));
  }
}

/**
 * What a drag that begins at a point does as it moves, and at its end.
 * @param {{x: number, y: number}} start @param {boolean} choosesRange
 * @returns {{move: (to: {x: number, y: number}) => void, end?: () => void}}
 */
function dragFrom(start, choosesRange) {
  const {begin, end} = state;
  const {scrollTop} = scroller;
  const whole = wholePeriod();
  if (start.y < OVERVIEW_HEIGHT && !showsAll()) {
    const move = (/** @type {{x: number}} */ {x}) => {
      const middle = whole.begin + (x - layout.left) / plotWidth() * (whole.end - whole.begin);
      zoomTo(middle - (end - begin) / 2, middle + (end - begin) / 2);
    };
    move(start);
    return {move};
  }
  if (start.y < HEAD_HEIGHT || choosesRange) {
    return {
      move: ({x}) => {
        const times = [timeAt(start.x), timeAt(clamp(x, layout.left, layout.width))];
        brush.period = {begin: Math.min(...times), end: Math.max(...times)};
        repaint();
      },
      end: () => {
        const chosen = brush.period;
        brush.period = null;
        return chosen && zoomTo(chosen.begin, chosen.end);
      },
    };
  }
  return {
    move: ({x, y}) => {
      const shift = (start.x - x) / plotWidth() * (end - begin);
      zoomTo(begin + shift, end + shift);
      scroller.scrollTop = scrollTop + start.y - y;
    },
  };
}

function startPointer() {
  /**
   * Each finger that is down.
   * @type {Map<number, {x: number, y: number}>}
   */
  const pressed = new Map();
  let start = {x: 0, y: 0};
  /** @type {ReturnType<dragFrom> | null} */
  let drag = null;
  const spread = () => {
    const [first, second] = [...pressed.values()];
    return {width: Math.max(Math.abs(first.x - second.x), 20), middle: (first.x + second.x) / 2};
  };
  canvas.addEventListener('pointerdown', (event) => {
    if (event.button === 0) {
      canvas.setPointerCapture(event.pointerId);
      pressed.set(event.pointerId, start = pointOf(event));
      drag = pressed.size === 1 ? dragFrom(start, event.shiftKey) : null;
      pointer.isDragging = pressed.size > 1;
    }
  });
  canvas.addEventListener('pointermove', (event) => {
    const at = pointer.at = pointOf(event);
    if (pressed.size === 2) {
      const before = spread();
      pressed.set(event.pointerId, at);
      zoomBy(before.width / spread().width, timeAt(before.middle));
    } else if (drag && (pointer.isDragging || Math.hypot(at.x - start.x, at.y - start.y) > 4)) {
      pointer.isDragging = true;
      drag.move(at);
    }
    showTooltip();
  });
  for (const ending of /** @type {const} */ (['pointerup', 'pointercancel'])) {
    canvas.addEventListener(ending, (event) => {
      if (drag && drag.end) {
        drag.end();
      }
      if (drag && !pointer.isDragging && ending === 'pointerup' && start.y >= HEAD_HEIGHT) {
        attempt(async () => select(await rowUnder(start.x, start.y)));
      }
      pressed.delete(event.pointerId);
      drag = null;
      pointer.isDragging = false;
    });
  }
  canvas.addEventListener('dblclick', () => attempt(async () => {
    await goTo(await rowUnder(start.x, start.y), true);
    zoomTo(state.begin, state.end);
  }));
  canvas.addEventListener('pointerleave', () => {
    pointer.at = null;
    showTooltip();
  });
  scroller.addEventListener('wheel', turnWheel, {passive: false});
  on(['painted'], showTooltip);
}
