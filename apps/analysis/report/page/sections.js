// The summary, the tables and the search.
/* global trace, view, byId, element, colourOf, countText, durationText, reveal, startNavigation */
'use strict';

const MOST_RESULTS = 200;
const MOST_EVENT_ROWS = 2000;
const CARDS_AT_A_TIME = 24;

const drawAgain = startNavigation();

function named(type) {
  const swatch = element('span', 'swatch');
  swatch.style.background = colourOf(type);
  return element('span', '', swatch, type.name);
}

/** A heading that begins with '#' is that of a column of numbers. */
function fillTable(table, headings, rows) {
  const line = (tag, cells) => element('tr', '', ...cells.map(
      (cell, column) => element(tag, headings[column].startsWith('#') ? 'number' : '', cell)));
  const body = rows.map(({cells, action}) => {
    const row = line('td', cells);
    row.tabIndex = 0;
    row.addEventListener('click', action);
    row.addEventListener('keydown', (event) => event.key === 'Enter' && action());
    return row;
  });
  const head = line('th', headings.map((heading) => heading.replace('#', '')));
  table.replaceChildren(element('thead', '', head), element('tbody', '', ...body));
}

function aggregationNotice() {
  const kept = [];
  if (trace.keptSlices < trace.sliceCount) {
    kept.push(`the longest ${countText(trace.keptSlices)} of ${countText(trace.sliceCount)} spans`);
  }
  if (trace.keptInstants < trace.instantCount) {
    kept.push(`an even sample of ${countText(trace.keptInstants)} of ` +
              `${countText(trace.instantCount)} single events`);
  }
  return `Aggregated: the timeline and the search have ${kept.join(' and ')}. The rate, the grey ` +
      'activity strips and all figures cover every event. Zoom in for a command that shows more.';
}

function showSummary() {
  const name = trace.traces.map((path) => path.split('/').filter(Boolean).pop()).join(', ');
  document.title = `${name}: Ringtail report`;
  byId('title').textContent = name;
  byId('subtitle').textContent = ['Ringtail report', trace.count > 0 && trace.began,
    trace.selection.join(' ')].filter(Boolean).join(' · ');
  const facts = [
    ['Events', countText(trace.count)],
    ['Duration', durationText(trace.duration)],
    ['Processes', countText(trace.processCount)],
    ['Threads', countText(trace.threadCount)],
    ['Lost', trace.lost || 'nothing', trace.lost && 'lost'],
  ];
  for (const [title, value, className = ''] of facts) {
    byId('facts').append(
        element('div', '', element('dt', '', title), element('dd', className, value)));
  }
  const notices = [
    trace.count + trace.sliceCount === 0 && 'There are no events to show.',
    trace.isAggregated && aggregationNotice(),
    trace.mostLanes < trace.threadCount &&
        `The timeline has only the ${countText(trace.mostLanes)} busiest threads.`,
    ...trace.warnings.map((warning) => `Warning: ${warning}`),
  ];
  byId('notices').append(...notices.filter(Boolean).map((text) => element('p', 'notice', text)));
}

function histogram(type) {
  const bars = [];
  for (let at = 0; at + 2 < type.bars.length; at += 2) {
    bars.push({from: type.bars[at], count: type.bars[at + 1], to: type.bars[at + 2]});
  }
  const tallest = Math.max(1, ...bars.map(({count}) => count));
  const columns = bars.map(({from, count, to}) => {
    const bar = element('div', '');
    bar.style.height = count > 0 ? `max(${count / tallest * 100}%, 2px)` : '0';
    bar.style.background = colourOf(type);
    const column = element('div', '', bar);
    column.title = `${countText(count)} from ${durationText(from)} to ${durationText(to)}`;
    return column;
  });
  const ends = [bars[0].from, bars[bars.length - 1].to].map((time) => durationText(time));
  return [
    element('div', 'histogram', ...columns),
    element('div', 'ends quiet', ...[ends[0], 'log scale', ends[1]].map(
        (text) => element('span', '', text))),
  ];
}

function latencyCard(type) {
  const title = element('h3', '', named(type));
  title.title = `${type.name} (${type.kind})`;
  const remarks = type.leftOut.filter(([count]) => count > 0)
      .map(([count, reason]) => ` · ${countText(count)} more ${reason}`);
  const card = element('div', 'card', title, element(
      'p', 'quiet', `${countText(type.count)} in ${durationText(type.total)}`, ...remarks));
  if (type.count > 0) {
    const slowest = element(type.slowest ? 'button' : 'span', '', `max ${durationText(type.max)}`);
    slowest.addEventListener('click', () => type.slowest && reveal(type.slowest));
    const middle = `p50 ${durationText(type.p50)} · p99 ${durationText(type.p99)} · `;
    card.append(element('p', 'quiet', middle, slowest), ...histogram(type));
  }
  return card;
}

function showMoreLatency() {
  const shown = byId('latency').childElementCount;
  byId('latency').append(...trace.spans.slice(shown, shown + CARDS_AT_A_TIME).map(latencyCard));
  const left = trace.spans.length - byId('latency').childElementCount;
  byId('more-latency').hidden = left === 0;
  byId('more-latency').textContent = `Show more (${countText(left)} left)`;
  byId('latency-section').hidden = trace.spans.length === 0;
}

function search() {
  const words = byId('search').value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = words.length === 0 ? [] : trace.items.filter((item) => {
    item.text = item.text || `${item.type.name} ${item.fields} ${item.lane.thread}`.toLowerCase();
    return words.every((word) => item.text.includes(word));
  });
  view.found = words.length === 0 ? null : new Set(found);
  byId('results-section').hidden = words.length === 0;
  byId('result-count').textContent = `${countText(found.length)} found` +
      (trace.isAggregated ? ` among the ${countText(trace.items.length)} in this report` : '') +
      (found.length > MOST_RESULTS ? `; the first ${MOST_RESULTS} are listed` : '');
  const rows = found.slice(0, MOST_RESULTS).map((item) => ({
    cells: [durationText(item.begin, 1), item.isSpan ? durationText(item.duration) : '',
      named(item.type), item.lane.thread, item.fields],
    action: () => reveal(item),
  }));
  fillTable(byId('results'), ['#Time', '#Duration', 'Name', 'Thread', 'Fields'], rows);
  drawAgain();
}

function showEvents() {
  const spans = new Map(trace.spans.map((type) => [type.name, type]));
  const rows = trace.events.slice(0, MOST_EVENT_ROWS).map((type) => {
    const stem = type.name.replace(/_(begin|end)$|^(compat_)?syscall_(entry|exit)_/, '');
    const drawnAs = (type.kept.length === 0 && spans.get(stem)) || type;
    return {
      cells: [named({name: type.name, rank: drawnAs.rank}), countText(type.count),
        trace.duration > 0 ? countText(type.count / trace.duration * 1e9) : '',
        countText(type.bytes)],
      action: () => {
        byId('search').value = drawnAs.name;
        byId('search').focus();
        search();
      },
    };
  });
  const left = trace.events.length - rows.length;
  if (left > 0) {
    rows.push({cells: [`and ${countText(left)} rarer names`, '', '', ''], action: () => {}});
  }
  fillTable(byId('events'), ['Name', '#Count', '#Per second', '#Bytes'], rows);
}

showSummary();
showMoreLatency();
showEvents();
byId('more-latency').addEventListener('click', showMoreLatency);
byId('search').addEventListener('input', search);
search();
