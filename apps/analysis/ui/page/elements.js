// Making elements. Strings always become text, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Element} parent @param {Child[]} children */
function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap(
      (child) => !child ? [] : [typeof child === 'string' ? printable(child) : child]));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {Child[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  fill(made, ...children);
  return made;
}

/** @param {string} className @param {() => unknown} action @param {Child[]} children */
function button(className, action, ...children) {
  const made = element('button', className, ...children);
  made.addEventListener('click', () => attempt(action));
  return made;
}

/** @template {HTMLElement} E @param {E} made @param {string} title */
function titled(made, title) {
  made.title = printable(title);
  return made;
}

const ICON_PATHS = {
  open: 'M4 6l4 4 4-4',
  folded: 'M6 4l4 4-4 4',
  pin: 'M6 2h4v4l2 3H4l2-3zM8 9v5',
  hide: 'M4 4l8 8M12 4l-8 8',
  chart: 'M2 12l4-5 3 3 5-7',
  find: 'M7 3a4 4 0 100 8 4 4 0 000-8zM10 10l4 4',
};

/** @param {keyof ICON_PATHS} icon @param {string} label @param {() => unknown} action */
function iconButton(icon, label, action) {
  const picture = /** @type {Element} */ (byId('icon').children[0].cloneNode(true));
  picture.children[0].setAttribute('d', ICON_PATHS[icon]);
  const made = titled(button(`icon ${icon}`, action, picture), label);
  made.setAttribute('aria-label', made.title);
  return made;
}

/** @param {string} colour */
function swatch(colour) {
  const made = element('span', 'swatch');
  made.style.background = colour;
  return made;
}

/** @param {Name} name */
function named(name) {
  return element('span', 'named', swatch(colourOf(name)), name.text);
}
