// What people type into the search box: words, then perhaps a filter.

const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
/** A field or context, and then an operator. */
const FILTER_START =
    /(?:^|\s)[(!~\s]*(?:\$[\w.:]+|[\w.\u0080-\uffff]+)(?:\[\d+\])?\s*(?:[=<>&|^]|!=)/;

/** @param {string} text */
function quoted(text) {
  return `"${text.replace(/["\\*]/g, '\\$&').replace(/\n/g, '\\n')}"`;
}

/** @param {string} word */
function unquoted(word) {
  return !/^(["']).*\1$/s.test(word) ? word
      : word.slice(1, -1).replace(/\\(.)/gs, (_, next) => next === 'n' ? '\n' : next);
}

/**
 * Lets `=` stand for `==`, a bare word after it for a string, and `5ms` for nanoseconds.
 * @param {string} loose
 */
function strictFilter(loose) {
  /** @type {Record<string, number>} */
  const units = {ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9};
  const outsideQuotes = (/** @type {RegExp} */ form) =>
    new RegExp(`${QUOTED.source}|${form.source}`, 'g');
  return loose
      .replace(outsideQuotes(/(?<![\w./-])(\d+(?:\.\d+)?) ?(ns|us|µs|ms|s)(?![\w.])/),
               (all, number, unit) => unit ? String(Math.round(number * units[unit])) : all)
      .replace(outsideQuotes(/(?<![=!<>])(=)(?!=)\s*([^\s"'()&|]*)/), (all, sign, word) => {
        const isText = word && Number.isNaN(Number(word.replace(/^-/, '')));
        return sign ? `== ${isText ? `"${word.replace(/\\/g, '\\\\')}"` : word}` : all;
      });
}

/** @param {string} text @returns {Search} */
function parseSearch(text) {
  const start = text.replace(QUOTED, (all) => '"'.repeat(all.length)).search(FILTER_START);
  /** @type {Search} */
  const search = {words: [], filter: start < 0 ? '' : strictFilter(text.slice(start).trim())};
  const words = text.slice(0, start < 0 ? text.length : start)
      .match(new RegExp(`(?:name:)?(?:${QUOTED.source})|\\S+`, 'g')) || [];
  for (const word of words) {
    if (word.startsWith('name:')) {
      search.name = unquoted(word.slice('name:'.length));
    } else {
      search.words.push(...unquoted(word).split('\n').filter(Boolean));
    }
  }
  return search;
}

/**
 * The search for exactly one name.
 * @param {string} name
 */
function searchForName(name) {
  return `name:${/^[\w:.-]+$/.test(name) ? name : quoted(name)}`;
}
