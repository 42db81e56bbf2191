// The report's data as objects, and its numbers as text. Times are nanoseconds after the first
// event.
/* exported trace, colourOf, countText, durationText, epochText, describe, element, byId */
'use strict';

const byId = (id) => document.getElementById(id);

/** Children that are strings become text, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// Red is left out: it means loss.
const HUES = [212, 160, 36, 268, 188, 96, 312, 52, 236, 134];

function colourOf(type) {
  const round = Math.floor(type.rank / HUES.length) % 3;
  return `hsl(${HUES[type.rank % HUES.length]}, 62%, ${[66, 76, 56][round]}%)`;
}

const trace = JSON.parse(byId('data').textContent);
trace.length = Math.max(trace.duration, 1);
trace.items = [];
for (const lane of trace.lanes) {
  Object.assign(lane, {slices: [], instants: [], rows: 0, busiest: Math.max(1, ...lane.activity)});
}
trace.spans.forEach((type, rank) => {
  type.rank = rank;
  for (let at = 0; at < type.kept.length; at += 6) {
    const [begin, duration, laneIndex, row, unfinished, fields] = type.kept.slice(at, at + 6);
    const lane = trace.lanes[laneIndex];
    const slice = {type, begin, duration, lane, row, unfinished, fields, isSpan: true};
    lane.slices.push(slice);
    lane.rows = Math.max(lane.rows, row + 1);
    trace.items.push(slice);
    if (!unfinished && (!type.slowest || duration > type.slowest.duration)) {
      type.slowest = slice;
    }
  }
});
trace.keptSlices = trace.items.length;
let nextRank = trace.spans.length;
trace.events.forEach((type) => {
  type.rank = type.kept.length > 0 ? nextRank++ : nextRank;
  for (let at = 0; at < type.kept.length; at += 3) {
    const [begin, laneIndex, fields] = type.kept.slice(at, at + 3);
    const instant = {type, begin, duration: 0, lane: trace.lanes[laneIndex], fields};
    instant.lane.instants.push(instant);
    trace.items.push(instant);
  }
});
// The lanes of a process stay together, with its overlapping spans first.
const processPlaces = new Map([...new Set(trace.lanes.map((lane) => lane.process))]
    .map((process, place) => [process, place]));
trace.lanes.sort((first, second) =>
  processPlaces.get(first.process) - processPlaces.get(second.process) ||
    second.hasOverlaps - first.hasOverlaps);
trace.keptInstants = trace.items.length - trace.keptSlices;
trace.isAggregated = trace.keptSlices < trace.sliceCount || trace.keptInstants < trace.instantCount;
for (const items of [trace.items, ...trace.lanes.flatMap((lane) => [lane.slices, lane.instants])]) {
  items.sort((first, second) => first.begin - second.begin);
}

function countText(count) {
  return count.toLocaleString('en-US', {maximumFractionDigits: count < 100 ? 1 : 0});
}

/** With three significant digits, or with enough to tell apart times that differ by `step`. */
function durationText(time, step) {
  if (time < 0) {
    return `-${durationText(-time, step)}`;
  }
  const [size, unit] = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']]
      .find(([least]) => time >= least * 0.9995) || [1, 'ns'];
  const digits = step ? Math.ceil(Math.log10(size / step) - 1e-9)
                      : 2 - Math.floor(Math.log10(Math.max(time / size, 1)));
  return `${(time / size).toFixed(size === 1 ? 0 : Math.max(digits, 0))} ${unit}`;
}

/** Seconds since the epoch, exactly, as the command line takes them. */
function epochText(time) {
  const exact = BigInt(trace.origin) + BigInt(Math.round(time));
  const digits = String(exact).replace('-', '').padStart(10, '0');
  return `${exact < 0 ? '-' : ''}${digits.slice(0, -9)}.${digits.slice(-9)}`;
}

function describe(item) {
  const length = item.unfinished ? `no end after ${durationText(item.duration)}`
                                 : durationText(item.duration);
  const title = item.isSpan ? `${item.type.name}: ${length}` : item.type.name;
  const place = `at ${durationText(item.begin, 1)} in ${item.lane.thread}`;
  return [`${title} ${place}`, item.fields].filter(Boolean).join('\n');
}
