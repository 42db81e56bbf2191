// The column of labels, with what folds, pins and hides a band.

/** @param {Band} band */
function foldBand(band) {
  if (!band.chart) {
    toggleKey('fold', band.key);
  }
}

/** @param {Band} band */
function pinBand(band) {
  if (band.lane) {
    toggleKey('pin', band.key);
  }
}

/** @param {Band} band */
function hideBand(band) {
  if (band.chart) {
    toggleChart(band.chart);
  } else {
    toggleKey('hide', band.key);
  }
}

function showHiddenBands() {
  state.keys.hide.clear();
  tell('lanes');
}

/** @param {Band} band */
function bandLabel(band) {
  const {key, lane, group, isFolded} = band;
  const isPinned = state.keys.pin.has(key);
  const [, name, id] = /^(.*?)( \(\d+\))?$/s.exec(band.label) || [];
  const title = titled(element('span', 'title', name, id && element('span', 'quiet', id)),
                       lane && lane.group ? `${band.label}, in ${lane.group.label}` : band.label);
  const line = element(
      'div', 'line',
      !band.chart && iconButton(
          isFolded ? 'folded' : 'open', isFolded ? 'Unfold (Space)' : 'Fold (Space)',
          () => foldBand(band)),
      title,
      group && isFolded && element('span', 'quiet', counted(group.lanes.length, 'lane')),
      lane && iconButton('pin', isPinned ? 'Unpin (P)' : 'Pin (P)', () => pinBand(band)),
      iconButton('hide', 'Hide (H)', () => hideBand(band)));
  const isTall = state.keys.tall.has(key) && !isFolded;
  const made = element(
      'div', `label ${group ? 'group' : lane ? lane.kind : 'field'}`, line,
      (band.thinRows > 0 || isTall) && titled(button(
          'link more', () => toggleKey('tall', key),
          isTall ? 'fewer rows' : counted(band.thinRows, 'thin row')), 'E'));
  made.classList.toggle('pinned', isPinned);
  made.classList.toggle('fixed', band.isFixed);
  made.style.height = `${band.height}px`;
  // Keys do the same, and a tab stop for each would stand between the timeline and the table.
  made.querySelectorAll('button').forEach((each) => each.tabIndex = -1);
  title.addEventListener('click', () => {
    state.cursor = key;
    return group ? foldBand(band) : repaint();
  });
  return made;
}

/** @type {WeakMap<Band, HTMLElement>} */
const bandLabels = new WeakMap();

function showLabels() {
  const labels = bandsInView().map((band) => {
    const label = bandLabels.get(band) || bandLabel(band);
    bandLabels.set(band, label);
    label.style.top = `${yOf(band) - HEAD_HEIGHT}px`;
    const covered = band.isFixed ? 0 : layout.fixedBottom - yOf(band);
    label.style.setProperty('--covered', `${clamp(covered, 0, band.height - 24)}px`);
    label.classList.toggle('cursor', band.key === state.cursor);
    return label;
  });
  const shown = [...byId('labels').children];
  if (labels.length !== shown.length || labels.some((label, place) => label !== shown[place])) {
    fill(byId('labels'), ...labels);
  }
  const peak = Math.max(0, ...rateBins().map(({rate}) => rate));
  fill(byId('peak'), `peak ${countText(peak)}/s`);
  fill(byId('window'), `${durationText(state.end - state.begin)} in view`);
  fill(byId('unhide'), `Show ${state.keys.hide.size} hidden`);
  byId('unhide').hidden = state.keys.hide.size === 0;
}

function startLabels() {
  on(['painted'], showLabels);
  byId('unhide').addEventListener('click', showHiddenBands);
}
