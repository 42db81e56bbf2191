// Red is left out everywhere: it means loss.

const NAME_COLOURS = ['#7fb0f5', '#c3a1f0', '#6fd3c0', '#f2a3c7', '#f7b48a', '#7fd0ee', '#b9d97a',
  '#a3a8f5', '#e6d47a', '#d9b8a0', '#e0a0e8', '#9fdcb0'];

/** @type {Record<string, string>} */
const STATE_COLOURS = {
  running: '#3fae72',
  runnable: '#e9a820',
  sleeping: '#94a0b4',
  disk: '#a070e0',
  queued: '#5b9cf0',
  unknown: '#c9ced8',
};

/**
 * A name keeps its colour when the trace is read again.
 * @type {Map<string, string>}
 */
const givenColours = new Map([['ringtail:work_for', '#b4c4dc']]);

/** @param {string} text */
function colourOfText(text) {
  const colour = givenColours.get(text) ||
      NAME_COLOURS[(givenColours.size - 1) % NAME_COLOURS.length];
  givenColours.set(text, colour);
  return colour;
}

/** @param {Name} name */
function colourOf(name) {
  return STATE_COLOURS[name.kind] || colourOfText(name.text);
}

/** The style sheet's colours, for the canvas. */
function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const of = (/** @type {string} */ key) => style.getPropertyValue(`--${key}`).trim();
  return {
    card: of('card'), stripe: of('stripe'), line: of('line'), grid: of('grid'), text: of('text'),
    quiet: of('quiet'), accent: of('accent'), loss: of('loss'), hit: of('hit'), ink: of('ink'),
    font: of('font'),
  };
}
