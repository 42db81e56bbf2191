// Numbers and times as text.

/** @param {number} count */
function countText(count) {
  return count.toLocaleString('en-US', {maximumFractionDigits: Math.abs(count) < 100 ? 1 : 0});
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${countText(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} value */
function valueText(value) {
  return Number.isInteger(value) && Math.abs(value) < 1e15 ? value.toLocaleString('en-US')
                                                           : String(Number(value.toPrecision(6)));
}

/** @param {number} time @returns {[number, string]} */
function unitFor(time) {
  /** @type {[number, string][]} */
  const units = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']];
  return units.find(([size]) => Math.abs(time) >= size * 0.9995) || [1, 'ns'];
}

/**
 * With three significant digits.
 * @param {number} time
 */
function durationText(time) {
  const [size, unit] = unitFor(time);
  const number = Math.abs(time / size);
  const digits = size === 1 || number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2;
  return `${(time / size).toFixed(digits)} ${unit}`;
}

/**
 * With enough digits to tell apart times that differ by `step`, in the unit that suits `scale`.
 * @param {number} time
 */
function timeText(time, step = 1, scale = time) {
  const [size, unit] = unitFor(scale);
  const digits = Math.max(Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9), 0);
  const [whole, fraction] = (time / size).toFixed(digits).split('.');
  return `${whole}${fraction ? `.${fraction.replace(/(\d{3})(?=\d)/g, '$1\u202f')}` : ''} ${unit}`;
}

/** @param {Period} period */
function periodText({begin, end}) {
  const scale = Math.max(Math.abs(begin), Math.abs(end));
  const step = (end - begin) / 100;
  return `${timeText(begin, step, scale)} to ${timeText(end, step, scale)}`;
}

/**
 * Seconds since the epoch, exactly, as the command line takes them.
 * @param {Summary} summary @param {number} time
 */
function epochText(summary, time) {
  const exact = BigInt(summary.origin) + BigInt(Math.round(time));
  const digits = String(exact).replace('-', '').padStart(10, '0');
  return `${exact < 0 ? '-' : ''}${digits.slice(0, -9)}.${digits.slice(-9)}`;
}

/**
 * Spells out the characters that cannot be seen, or that reorder others.
 * @param {string} text
 */
function printable(text) {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0).toString(16).padStart(2, '0');
    return character === '\n' ? '\\n' : `\\${code.length > 2 ? 'u' : 'x'}${code}`;
  });
}

/** @param {string} word */
function shellWord(word) {
  return /^[\w./:=+-]+$/.test(word) ? word : `'${word.replace(/'/g, `'\\''`)}'`;
}

/** @param {number} number @param {number} least @param {number} most */
function clamp(number, least, most) {
  return Math.max(least, Math.min(number, most));
}
