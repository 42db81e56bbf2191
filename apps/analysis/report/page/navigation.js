// Zooming, moving and pointing.
/* global trace, view, GUTTER, byId, countText, describe, durationText, epochText */
/* global drawLanes, drawRate, thingAt, timeAt */
/* exported reveal, startNavigation */
'use strict';

const SHORTEST_RANGE = 50;

function shellWord(text) {
  return /^[\w/.:@+-]+$/.test(text) ? text : `'${text.replace(/'/g, '\'\\\'\'')}'`;
}

function redraw() {
  const peak = drawRate();
  drawLanes();
  const length = view.to - view.from;
  byId('peak').textContent = trace.duration > 0 ? `peak ${countText(peak)} per second` : '';
  byId('window').textContent =
      `${durationText(length)} from ${durationText(view.from, Math.max(length / 100, 1))}`;
  byId('command-line').hidden = !trace.isAggregated || length >= trace.length;
  byId('command').textContent = ['ringtail report --begin', epochText(view.from), '--end',
    epochText(view.to), '-o range.html',
    ...[...trace.selection, ...trace.traces].map(shellWord)].join(' ');
}

function showRange(from, to) {
  const length = Math.min(Math.max(to - from, SHORTEST_RANGE), trace.length);
  view.from = Math.min(Math.max((from + to - length) / 2, 0), trace.length - length);
  view.to = view.from + length;
  redraw();
}

function zoom(factor, centre = (view.from + view.to) / 2) {
  const limited = Math.max(factor, SHORTEST_RANGE / (view.to - view.from));
  showRange(centre - (centre - view.from) * limited, centre + (view.to - centre) * limited);
}

function move(part) {
  const distance = (view.to - view.from) * part;
  showRange(view.from + distance, view.to + distance);
}

function choose(item) {
  view.chosen = item;
  byId('detail').textContent = item ? describe(item) : '';
}

/** Brings an item into view. */
function reveal(item) {
  choose(item);
  const margin = item.isSpan ? item.duration / 4 : Math.min((view.to - view.from) / 2, 5e5);
  const scroller = byId('scroller');
  const {top, height} = item.lane;
  if (top < scroller.scrollTop || top + height > scroller.scrollTop + scroller.clientHeight) {
    scroller.scrollTop = top - trace.lanes[0].top;
  }
  scroller.scrollIntoView({block: 'nearest'});
  showRange(item.begin - margin, item.begin + item.duration + margin);
}

function showTip(event, text) {
  const tip = byId('tip');
  tip.hidden = !text;
  tip.textContent = text;
  tip.style.left = `${Math.max(Math.min(event.clientX + 14, innerWidth - 480), 0)}px`;
  tip.style.top = `${event.clientY + 16}px`;
}

function pointIn(canvas, event) {
  const {left, top} = canvas.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

/** `begin` is called at a press, and returns what to do at each move until the release. */
function onDrag(canvas, begin, hover) {
  let drag = null;
  canvas.addEventListener('pointerdown', (event) => {
    drag = event.button === 0 ? {start: pointIn(canvas, event), follow: begin()} : null;
    canvas.wasDragged = false;
  });
  addEventListener('pointerup', () => { drag = null; });
  addEventListener('pointermove', (event) => {
    const point = pointIn(canvas, event);
    if (drag && (canvas.wasDragged || point.some((at, i) => Math.abs(at - drag.start[i]) > 3))) {
      canvas.wasDragged = true;
      showTip(event, '');
      drag.follow(drag.start, point);
    } else if (event.target === canvas) {
      showTip(event, hover(...point));
    }
  });
  canvas.addEventListener('pointerleave', (event) => showTip(event, ''));
}

const gapText = (gap) => (gap ? `Lost ${gap.lost} here` : '');

function startRateChart() {
  const canvas = byId('rate');
  const timeOf = (x) => Math.min(Math.max(x / canvas.clientWidth, 0), 1) * trace.length;
  const follow = ([first], [last]) =>
    showRange(timeOf(Math.min(first, last)), timeOf(Math.max(first, last)));
  onDrag(canvas, () => follow, (x) =>
    gapText(trace.gaps.find(({begin, end}) => begin <= timeOf(x + 2) && end >= timeOf(x - 2))));
}

function startLanes() {
  const canvas = byId('lanes');
  const scroller = byId('scroller');
  const beginDrag = () => {
    const {from, to} = view;
    const {scrollTop} = scroller;
    return ([firstX, firstY], [x, y]) => {
      const distance = timeAt(firstX) - timeAt(x);
      scroller.scrollTop = scrollTop + firstY - y;
      showRange(from + distance, to + distance);
    };
  };
  onDrag(canvas, beginDrag, (x, y) => {
    const {item, gap, lane} = thingAt(x, y);
    const lines = x < GUTTER - 2 && lane ? [lane.thread, lane.process]
                                         : [item && describe(item), gapText(gap)];
    return lines.filter(Boolean).join('\n');
  });
  canvas.addEventListener('click', (event) => {
    if (!canvas.wasDragged) {
      choose(thingAt(...pointIn(canvas, event)).item);
      redraw();
    }
  });
  canvas.addEventListener('dblclick', () => view.chosen && reveal(view.chosen));
  canvas.addEventListener('wheel', (event) => {
    const [x] = pointIn(canvas, event);
    if (x < GUTTER) {
      return;  // Over the names, the wheel scrolls as usual.
    }
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      move(event.deltaX * pixels / canvas.clientWidth);
    } else {
      zoom(1.003 ** (event.deltaY * pixels), timeAt(x));
    }
  }, {passive: false});
  scroller.addEventListener('scroll', drawLanes);
}

/** Returns the function that draws everything again. */
function startNavigation() {
  startRateChart();
  startLanes();
  const actions = {
    '+': () => zoom(0.5),
    '=': () => zoom(0.5),
    '-': () => zoom(2),
    '0': () => showRange(0, trace.length),
    'ArrowLeft': () => move(-0.2),
    'ArrowRight': () => move(0.2),
  };
  byId('scroller').addEventListener('keydown', (event) => {
    if (actions[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      actions[event.key]();
    }
  });
  byId('zoom-in').addEventListener('click', actions['+']);
  byId('zoom-out').addEventListener('click', actions['-']);
  byId('zoom-all').addEventListener('click', actions['0']);
  addEventListener('resize', redraw);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
  return redraw;
}
