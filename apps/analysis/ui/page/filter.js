// The filter language, for a report, which has no server to ask. docs/filters.md describes it.

/** Undefined is a missing value, which rejects the row. */
/** @typedef {bigint | number | string | Pattern | undefined} FilterValue */
/** The parts of a string between its stars. */
/** @typedef {string[]} Pattern */
/** @typedef {{text: string, isContext: boolean, index?: number}} FilterName */
/** @typedef {(valueOf: (place: number) => FilterValue) => FilterValue} FilterCode */

/** From the loosest to the tightest. */
const FILTER_OPERATORS =
    [['||'], ['&&'], ['==', '!='], ['<=', '>=', '<', '>'], ['|'], ['^'], ['&'], ['<<', '>>']];

/** @param {FilterValue} value @returns {value is bigint | number} */
function isNumber(value) {
  return typeof value === 'bigint' || typeof value === 'number';
}

/** @param {FilterValue} value */
function isTrue(value) {
  return isNumber(value) && Number(value) !== 0;
}

/** @param {string} text @param {Pattern} parts */
function matchesPattern(text, parts) {
  let at = parts[0].length;
  for (const part of parts.slice(1, -1)) {
    const found = text.indexOf(part, at);
    at = found < 0 ? Infinity : found + part.length;
  }
  const last = parts[parts.length - 1];
  return text.startsWith(parts[0]) && text.endsWith(last) && at <= text.length - last.length;
}

/**
 * Negative, zero or positive; NaN if they have no order, and undefined if they cannot be compared.
 * @param {string} operator @param {FilterValue} left @param {FilterValue} right
 * @returns {number | undefined}
 */
function orderOf(operator, left, right) {
  if (Array.isArray(left)) {
    return typeof right === 'string' ? -Number(orderOf(operator, right, left)) : undefined;
  }
  if (typeof left === 'string' && Array.isArray(right)) {
    return operator === '==' || operator === '!=' ? (matchesPattern(left, right) ? 0 : NaN)
        : orderOf(operator, left.slice(0, right[0].length), right[0]);
  }
  if (left === undefined || right === undefined || Array.isArray(right) ||
      isNumber(left) !== isNumber(right)) {
    return undefined;
  }
  return left < right ? -1 : left > right ? 1 : left <= right ? 0 : NaN;
}

/** @param {string} operator @param {FilterValue} left @param {FilterValue} right */
function applyOperator(operator, left, right) {
  if (/^([<>]=?|[=!]=)$/.test(operator)) {
    const order = orderOf(operator, left, right);
    return order === undefined ? order : BigInt(operator === '!=' ? order !== 0
        : operator.includes(order < 0 ? '<' : order > 0 ? '>' : order === 0 ? '=' : '?'));
  }
  if (typeof left !== 'bigint' || typeof right !== 'bigint') {
    return undefined;
  }
  if (operator === '<<' || operator === '>>') {
    const bits = BigInt.asUintN(64, left);
    return right < 0 || right > 63 ? undefined
        : (left < 0 ? BigInt.asIntN : BigInt.asUintN)(
            64, operator === '<<' ? bits << right : bits >> right);
  }
  return operator === '&' ? left & right : operator === '|' ? left | right : left ^ right;
}

/** @param {string} operator @param {FilterValue} value @returns {FilterValue} */
function applySign(operator, value) {
  if (!isNumber(value) || (operator === '~' && typeof value !== 'bigint')) {
    return undefined;
  }
  return operator === '!' ? BigInt(!isTrue(value)) : operator === '-' ? -value
      : operator === '~' ? ~value : value;
}

class FilterParser {
  /** @param {string} text */
  constructor(text) {
    /** @type {string[]} */
    this.tokens = text.match(new RegExp(`${QUOTED.source}|\\.?\\d(?:[eE][+-]|[\\w.])*|` +
        '\\$[\\w.:]+|[\\w.\\u0080-\\uffff]+|[<>=!]=|<<|>>|&&|\\|\\||\\S', 'g')) || [];
    /**
     * The code asks for their values by their places.
     * @type {FilterName[]}
     */
    this.names = [];
    this.code = this.operation(0);
    if (this.tokens.length > 0) {
      this.fail(`expected an operator before ${this.tokens[0]}`);
    }
  }

  /** @param {string} reason @returns {never} */
  fail(reason) {
    throw new Error(`invalid filter: ${reason}`);
  }

  /** @param {string} token */
  expect(token) {
    if (this.tokens.shift() !== token) {
      this.fail(`expected '${token}'`);
    }
  }

  /** @param {number} level @returns {FilterCode} */
  operation(level) {
    if (level === FILTER_OPERATORS.length) {
      return this.operand();
    }
    let code = this.operation(level + 1);
    while (FILTER_OPERATORS[level].includes(this.tokens[0])) {
      const [left, operator, right] =
          [code, String(this.tokens.shift()), this.operation(level + 1)];
      code = level > 1 ? (valueOf) => applyOperator(operator, left(valueOf), right(valueOf))
          : (valueOf) => {
            const first = left(valueOf);
            const goesOn = isNumber(first) && isTrue(first) === (operator === '&&');
            const last = goesOn ? right(valueOf) : first;
            return isNumber(last) ? BigInt(isTrue(last)) : undefined;
          };
    }
    return code;
  }

  /** @returns {FilterCode} */
  operand() {
    const token = this.tokens.shift() || '';
    if (token === '(') {
      const inner = this.operation(0);
      this.expect(')');
      return inner;
    }
    if (/^[-+!~]$/.test(token)) {
      const inner = this.operand();
      return (valueOf) => applySign(token, inner(valueOf));
    }
    if (/^(\.?\d|["'].)/s.test(token)) {
      const value = /^["']/.test(token) ? this.text(token) : this.number(token);
      return () => value;
    }
    if (!/^(\$(ctx|app)\.|[\w\u0080-\uffff])/.test(token)) {
      this.fail('expected a field, number or string');
    }
    /** @type {FilterName} */
    const name = {text: token.replace(/^\$ctx\./, ''), isContext: token.startsWith('$')};
    if (this.tokens[0] === '[') {
      name.index = Number(this.number(this.tokens.splice(0, 2)[1] || '?'));
      this.expect(']');
    }
    const place = this.names.push(name) - 1;
    return (valueOf) => valueOf(place);
  }

  /** @param {string} token */
  number(token) {
    const whole = /^(0[xX][\da-fA-F]+|0[0-7]*|[1-9]\d*)[uUlL]*$/.exec(token);
    if (whole) {
      return BigInt(whole[1].replace(/^0(?=\d)/, '0o'));
    }
    const real = /[.eE]/.test(token) ? Number(token.replace(/[fFlL]$/, '')) : NaN;
    return Number.isNaN(real) ? this.fail('malformed number') : real;
  }

  /** @param {string} token */
  text(token) {
    /** @type {Record<string, string>} */
    const escapes = {'\\n': '\n', '\\t': '\t', '\\r': '\r'};
    const parts = [''];
    for (const unit of token.slice(1, -1).match(/\\.|./gs) || []) {
      if (unit === '*') {
        parts.push('');
      } else {
        parts[parts.length - 1] += escapes[unit] || unit.slice(-1);
      }
    }
    return parts.length > 1 ? parts : parts[0];
  }
}
