// Draws the rate chart and the lanes, and says what is under a point of them.
/* global trace, byId, colourOf, durationText */
/* exported view, GUTTER, drawRate, drawLanes, thingAt, timeAt */
'use strict';

const GUTTER = 170;
const AXIS = 22;
const ACTIVITY = 6;
const INSTANTS = 13;
const ROW = 17;

/** The range on screen, the item that was clicked, and the set that a search found, if any. */
const view = {from: 0, to: trace.length, chosen: null, found: null};

let lanesHeight = AXIS;
for (const lane of trace.lanes) {
  lane.top = lanesHeight;
  lane.firstRow = ACTIVITY + 2 + (lane.instants.length > 0 ? INSTANTS : 0);
  lane.height = Math.max(lane.firstRow + lane.rows * ROW + 6, 38);
  lanesHeight += lane.height;
}
byId('lanes-height').style.height = `${lanesHeight}px`;

function themeColour(name) {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`);
}

function clearedContext(canvas) {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const context = canvas.getContext('2d');
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = '11px system-ui, sans-serif';
  context.textBaseline = 'middle';
  return context;
}

function plotWidth() {
  return Math.max(byId('lanes').clientWidth - GUTTER, 1);
}

function timeAt(x) {
  return view.from + (x - GUTTER) / plotWidth() * (view.to - view.from);
}

/** A function from time to x, for the range on screen. */
function projection() {
  const scale = plotWidth() / (view.to - view.from);
  return (time) => GUTTER + (time - view.from) * scale;
}

function fillTextWithin(context, text, x, y, width) {
  let shown = text.slice(0, Math.ceil(width / 4));
  while (shown && context.measureText(shown).width > width) {
    shown = shown.slice(0, Math.floor(shown.length * 0.9));
  }
  context.fillText(shown.length < text.length ? `${shown.slice(0, -1)}…` : text, x, y);
}

function drawGaps(context, xOf, height) {
  context.fillStyle = themeColour('loss');
  const marks = new Path2D();
  const shade = new Path2D();
  for (const gap of trace.gaps) {
    const left = Math.max(xOf(gap.begin), -10);
    const width = Math.max(Math.min(xOf(gap.end), 1e5) - left, 2);
    marks.rect(left, 0, width, 4);
    shade.rect(left, 0, width, height);
  }
  context.fill(marks);
  context.globalAlpha = 0.16;
  context.fill(shade);
  context.globalAlpha = 1;
}

/** Returns the highest rate drawn, in events per second. */
function drawRate() {
  const canvas = byId('rate');
  const context = clearedContext(canvas);
  const {clientWidth: width, clientHeight: height} = canvas;
  let joined = 1;
  while (trace.rate.length / joined > Math.max(Math.min(width / 2, trace.count / 8), 32)) {
    joined *= 2;
  }
  const counts = new Array(trace.rate.length / joined).fill(0);
  trace.rate.forEach((count, bin) => { counts[Math.floor(bin / joined)] += count; });
  const highest = Math.max(1, ...counts);
  const step = width / counts.length;
  context.beginPath();
  counts.forEach((count, bin) => {
    const barHeight = count && Math.max(count / highest * (height - 6), 1);
    context.rect(bin * step, height - barHeight, step, barHeight);
  });
  context.fillStyle = themeColour('accent');
  context.globalAlpha = 0.75;
  context.fill();
  context.globalAlpha = 1;
  const xOf = (time) => time / trace.length * width;
  drawGaps(context, xOf, height);
  if (view.to - view.from < trace.length) {
    context.fillStyle = themeColour('card');
    context.globalAlpha = 0.6;
    context.fillRect(0, 4, xOf(view.from), height);
    context.fillRect(xOf(view.to), 4, width, height);
    context.globalAlpha = 1;
    context.strokeStyle = themeColour('text');
    context.strokeRect(xOf(view.from), 0.5, xOf(view.to - view.from), height - 1);
  }
  return highest / (trace.length / counts.length) * 1e9;
}

function drawActivity(context, lane, top, xOf) {
  const length = trace.length / lane.activity.length;
  const last = Math.min(Math.ceil(view.to / length), lane.activity.length);
  context.fillStyle = themeColour('quiet');
  for (let bin = Math.floor(view.from / length); bin < last; ++bin) {
    if (lane.activity[bin] > 0) {
      const left = Math.max(xOf(bin * length), 0);
      context.globalAlpha = 0.15 + 0.6 * lane.activity[bin] / lane.busiest;
      context.fillRect(left, top + 1, Math.min(xOf((bin + 1) * length), 1e5) - left, ACTIVITY - 2);
    }
  }
  context.globalAlpha = 1;
}

/** Where an item is drawn, from the top of its lane. */
function boxOf(item, xOf) {
  if (!item.isSpan) {
    return {x: xOf(item.begin) - 1, y: ACTIVITY + 1, width: 2, height: INSTANTS - 3};
  }
  const x = Math.max(xOf(item.begin), GUTTER - 2);
  return {
    x,
    y: item.lane.firstRow + item.row * ROW,
    width: Math.max(Math.min(xOf(item.begin + item.duration), 1e5) - x, 1),
    height: ROW - 1,
  };
}

function drawItems(context, items, top, xOf, isWanted) {
  // Of the items that share a pixel, one is drawn.
  const drawnUpTo = new Map();
  for (const item of items) {
    if (item.begin > view.to) {
      break;
    }
    if (item.begin + item.duration < view.from || !isWanted(item)) {
      continue;
    }
    const {x, y, width, height} = boxOf(item, xOf);
    if (x + width < drawnUpTo.get(y) + 0.75) {
      continue;
    }
    drawnUpTo.set(y, x + width);
    context.fillStyle = item.unfinished ? '#b4bac4' : colourOf(item.type);
    context.fillRect(x, top + y, width > 3 ? width - 0.75 : width, height);
    if (width > 30) {
      context.fillStyle = '#10151f';
      const name = item.unfinished ? `${item.type.name} (no end)` : item.type.name;
      const fits = context.measureText(name).width <= width - 7;
      fillTextWithin(context, fits ? name : name.replace(/^\w+:(?!:)| at .*/, ''),
                     x + 4, top + y + ROW / 2, width - 7);
    }
  }
}

function drawLane(context, lane, top, xOf) {
  drawActivity(context, lane, top, xOf);
  for (const items of [lane.slices, lane.instants]) {
    context.globalAlpha = view.found ? 0.15 : 1;
    drawItems(context, items, top, xOf, () => true);
    context.globalAlpha = 1;
    if (view.found) {
      drawItems(context, items, top, xOf, (item) => view.found.has(item));
    }
  }
  const chosen = view.chosen;
  if (chosen && chosen.lane === lane && chosen.begin + chosen.duration >= view.from) {
    const {x, y, width, height} = boxOf(chosen, xOf);
    context.strokeStyle = themeColour('text');
    context.lineWidth = 2;
    context.strokeRect(x - 1, top + y, width + 2, height);
  }
}

function drawAxis(context, xOf, width) {
  context.fillStyle = themeColour('card');
  context.fillRect(0, 0, width, AXIS);
  const rough = Math.max((view.to - view.from) / plotWidth() * 110, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  context.fillStyle = themeColour('quiet');
  for (let tick = Math.ceil(view.from / step); tick * step <= view.to; ++tick) {
    const x = Math.round(xOf(tick * step));
    context.fillRect(x, 6, 1, AXIS - 6);
    context.fillText(durationText(tick * step, step), x + 4, 12);
  }
}

function drawLanes() {
  const canvas = byId('lanes');
  const {scrollTop, clientHeight: height} = byId('scroller');
  canvas.style.height = `${height}px`;
  const context = clearedContext(canvas);
  const width = canvas.clientWidth;
  const xOf = projection();
  const visible = trace.lanes.filter(
      (lane) => lane.top + lane.height > scrollTop && lane.top < scrollTop + height);
  for (const lane of visible) {
    drawLane(context, lane, lane.top - scrollTop, xOf);
  }
  context.translate(0, AXIS);
  drawGaps(context, xOf, height);
  context.translate(0, -AXIS);
  context.fillStyle = themeColour('stripe');
  context.fillRect(0, 0, GUTTER - 2, height);
  for (const lane of visible) {
    const top = lane.top - scrollTop;
    context.fillStyle = themeColour('line');
    context.fillRect(0, top, width, 1);
    context.fillStyle = themeColour('text');
    fillTextWithin(context, lane.thread, 8, top + 13, GUTTER - 16);
    context.fillStyle = themeColour('quiet');
    fillTextWithin(context, lane.process, 8, top + 27, GUTTER - 16);
  }
  drawAxis(context, xOf, width);
}

/** The nearest item under a point of the lanes, and the gap and the lane there; each if any. */
function thingAt(x, y) {
  const down = y + byId('scroller').scrollTop;
  const lane = trace.lanes.find(({top, height}) => down >= top && down < top + height);
  if (!lane || x < GUTTER - 2 || y < AXIS) {
    return {lane: y < AXIS ? undefined : lane};
  }
  const xOf = projection();
  let nearest = {distance: 4};
  for (const item of down - lane.top < lane.firstRow ? lane.instants : lane.slices) {
    const box = boxOf(item, xOf);
    const distance = Math.max(box.x - x, x - box.x - box.width, 0);
    const inRow = down - lane.top >= box.y - 1 && down - lane.top <= box.y + box.height;
    if (inRow && distance < nearest.distance && item.begin + item.duration >= view.from) {
      nearest = {distance, item};
    }
  }
  const gap = trace.gaps.find(({begin, end}) => x >= xOf(begin) - 1 && x <= xOf(end) + 2);
  return {item: nearest.item, gap, lane};
}
