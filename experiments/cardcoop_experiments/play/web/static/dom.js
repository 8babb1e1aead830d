// Helpers that build the page. Strings only ever become text nodes, so what a player types cannot become markup.

/**
 * Lists are flattened and falsy values are left out, so a child can be written as `condition && element`.
 * @typedef {Node | string | 0 | false | null | undefined | Child[]} Child
 */
/**
 * The element's type for a selector: HTMLInputElement for "input.wide".
 * @template {string} Selector
 * @typedef {HTMLElementTagNameMap[(Selector extends `${infer Tag}.${string}` ? Tag : Selector)
 *   & keyof HTMLElementTagNameMap]} ElementFor
 */

const DOUBLE_TAP = { pixels: 12, milliseconds: 300 };

// Some phones do not count taps in `event.detail`, so a double tap is recognised by its place and time.
let lastTap = { x: NaN, y: NaN, time: 0 };

/**
 * Creates an element, as in `create("p.note", { title: "..." }, "text", child)`.
 * @template {string} Selector
 * @param {Selector} selector A tag, and then any classes.
 * @param {Partial<ElementFor<Selector>> | Record<`${string}-${string}`, string>} [properties]
 *   `role` and the names with a hyphen are set as attributes.
 * @param {Child[]} children
 * @returns {ElementFor<Selector>}
 */
export function create(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-") || key === "role") element.setAttribute(key, value);
    else Object.assign(element, { [key]: value });
  }
  setChildren(element, ...children);
  return /** @type {ElementFor<Selector>} */ (element);
}

/** @type {(child: Child) => (Node | string)[]} */
const flatten = (child) => (Array.isArray(child) ? child.flatMap(flatten) : child ? [child] : []);

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function setChildren(element, ...children) {
  element.replaceChildren(...flatten(children));
}

/**
 * Does nothing if the text is the same, so that a screen reader does not read it out again.
 * @param {Element} element
 * @param {string | null | undefined} text
 */
export function setText(element, text) {
  if (element.textContent !== (text ?? "")) element.textContent = text ?? "";
}

/**
 * @param {Element} element
 * @param {unknown} error An Error, or a reason as the server words it.
 */
export function showError(element, error) {
  setText(element, `${capitalise(error instanceof Error ? error.message : String(error))}.`);
}

/**
 * Ignores a held Enter key and the second click of a double click, since they may land on what the first brought up.
 * It also ignores any click while the element is `aria-disabled`.
 * @param {HTMLElement} element
 * @param {() => void} action
 */
export function onSingleClick(element, action) {
  element.addEventListener("click", (event) => {
    if (element.ariaDisabled === "true") return;
    const near = Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) < DOUBLE_TAP.pixels;
    if (event.detail > 1 || (near && event.timeStamp - lastTap.time < DOUBLE_TAP.milliseconds)) return;
    if (event.pointerType === "touch") lastTap = { x: event.clientX, y: event.clientY, time: event.timeStamp };
    action();
  });
  element.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {string} [classes] Joined by dots.
 */
export function button(text, action, classes = "plain") {
  const element = create(`button.action.${classes}`, { type: "button" }, text);
  onSingleClick(element, action);
  return element;
}

/**
 * Asks before something that cannot be undone. The focus starts on the safe answer.
 * @param {string} question
 * @param {string} yes
 * @param {string} no
 * @returns {Promise<boolean>}
 */
export function ask(question, yes, no) {
  const dialog = create("dialog.question", { role: "alertdialog", "aria-label": question }, create("p", {}, question));
  const answers = [button(no, () => dialog.close(), "main"), button(yes, () => dialog.close(yes))];
  document.body.append(dialog);
  dialog.append(create("div.buttons", {}, answers));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === yes);
    };
  });
}

/**
 * What a screen reader calls it, which tells it from the others after the page has been drawn anew.
 * @param {Element} element
 */
export const labelOf = (element) => element.ariaLabel ?? element.textContent;

/**
 * A seat's name, such as "player_0", keeps its small letter.
 * @param {string} text
 */
export function capitalise(text) {
  return /^player_\d/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Makes a paragraph of each line. Rules are wrapped in the source, so a long line with no full stop joins the next.
 * @param {string} text
 */
export function paragraphs(text) {
  return text
    .replace(/(?<=.{80}[^.\n])\n/g, " ")
    .split("\n")
    .map((line) => create("p", {}, line));
}

/**
 * @param {Element} parent
 * @param {string} selector
 */
export function findAll(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * [x, y] in the window.
 * @param {Element} element
 */
export function centreOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [left + width / 2, top + height / 2];
}
