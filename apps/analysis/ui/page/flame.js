// The flame graph of the selected span, or else of the time in view.

const FLAME_ROW_HEIGHT = 19;
const flameChoice = /** @type {HTMLSelectElement} */ (byId('flame-of'));

/** @param {FlameNode[]} nodes */
function flameTree(nodes) {
  /** @type {Flame} */
  const root = {text: 'all', kind: 'thread', time: 0, children: []};
  const made = new Map([[0, root]]);
  for (const [id, parentId, time, text, kind] of nodes) {
    const parent = made.get(parentId);
    if (parent) {
      const node = {text, kind, time, parent, children: []};
      parent.children.push(node);
      made.set(id, node);
      root.time += parent === root ? time : 0;
    }
  }
  made.forEach(joinRuntimeFrames);
  return root;
}

/**
 * A chain of the runtime's functions becomes one box, or it would push the program's out of sight.
 * @param {Flame} node
 */
function joinRuntimeFrames(node) {
  const first = node.text;
  const isLink = (/** @type {Flame} */ next) => next.kind === 'runtime' && next.time === node.time;
  while (node.kind === 'runtime' && node.children.some(isLink)) {
    const [next] = node.children.filter(isLink);
    node.text = `${first} … ${next.text}`;
    node.children = next.children.splice(0);
    node.children.forEach((child) => child.parent = node);
  }
}

/** @param {Flame} node */
function flameColour({kind, text}) {
  const shade = [...text].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0);
  /** @type {Record<string, string>} */
  const byKind = {
    thread: '#c5cddb',
    program: `hsl(${28 + shade % 20}, 90%, ${68 + shade % 9}%)`,
    runtime: `hsl(${200 + shade % 16}, 55%, ${74 + shade % 7}%)`,
    kernel: '#c3a1f0',
  };
  return byKind[kind] || colourOfText(text);
}

/**
 * Draws `focus` at full width, below its callers.
 * @param {Flame} root @param {Flame} focus
 */
function showFlame(root, focus) {
  /** @type {HTMLElement[]} */
  const boxes = [];
  let deepest = 0;
  const add = (/** @type {Flame} */ node, /** @type {number} */ depth, left = 0, width = 100) => {
    const share = `${(100 * node.time / root.time).toFixed(1)}%`;
    const box = titled(button('', () => showFlame(root, node), node.text, element(
        'span', 'length', durationText(node.time))),
    `${node.text}: ${durationText(node.time)}, ${share}`);
    Object.assign(box.style, {left: `${left}%`, width: `${width}%`, background: flameColour(node),
      top: `${depth * FLAME_ROW_HEIGHT}px`});
    boxes.push(box);
    deepest = Math.max(deepest, depth);
  };
  const addBelow = (/** @type {Flame} */ node, /** @type {number} */ depth, left = 0) => {
    for (const child of [...node.children].sort((first, second) => second.time - first.time)) {
      const width = 100 * child.time / focus.time;
      if (width >= 0.2 && boxes.length < 4000) {
        add(child, depth + 1, left, width);
        addBelow(child, depth + 1, left);
      }
      left += width;
    }
  };
  const callers = [];
  for (let node = /** @type {Flame | undefined} */ (focus); node; node = node.parent) {
    callers.unshift(node);
  }
  callers.forEach((node, depth) => add(node, depth));
  addBelow(focus, callers.length - 1);
  const graph = byId('flame');
  const hadFocus = graph.contains(document.activeElement);
  graph.style.height = `${(deepest + 1) * FLAME_ROW_HEIGHT}px`;
  fill(graph, ...(root.time > 0 ? boxes : [element('p', 'quiet', 'There is none in this time.')]));
  if (hadFocus) {
    boxes[callers.length - 1].focus();
  }
}

const reloadFlame = oneAtATime(async () => {
  if (state.tab !== 'flame') {
    return;
  }
  const span = state.selected && isSpan(state.selected) ? state.selected : null;
  const period = showsAll() ? wholePeriod() : {begin: state.begin, end: state.end};
  const of = /** @type {FlameOf} */ (flameChoice.value);
  const root = flameTree(await trace.flame(of, period, span));
  const isPartial = isAggregated() && (span || !showsAll());
  fill(byId('flame-scope'),
       span ? `in the selected ${span.name.text}` : showsAll() ? 'in the whole trace'
                                                               : `from ${periodText(period)}`,
       isPartial && ', as far as this report has kept it');
  showFlame(root, root);
}, 30);

function startFlame() {
  const {hasSamples} = trace.summary;
  flameChoice.value = hasSamples ? 'running' : 'spans';
  on(['trace'], () => {
    flameChoice.options[1].disabled = !trace.summary.hasSamples;
    flameChoice.options[2].disabled = !trace.summary.hasStates;
  });
  on(['tab', 'selection'], reloadFlame);
  on(['view'], () => (state.selected && isSpan(state.selected)) || reloadFlame());
  flameChoice.addEventListener('change', reloadFlame);
}
