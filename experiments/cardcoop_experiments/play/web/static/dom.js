// Making elements and asking the server. Strings only ever become text nodes, so nobody's words can become markup.

/** `make("p.note", { title: "..." }, "text", child)`. Keys with a hyphen, and `role`, are attributes. */
export function make(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes("-") || key === "role") element.setAttribute(key, value);
    else element[key] = value;
  }
  fill(element, ...children);
  return element;
}

/** Replaces the children, leaving out those that a condition has made empty. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

/** Leaves the same text alone, so that a screen reader does not say it again. */
export function say(element, text) {
  if (element.textContent !== (text ?? "")) element.textContent = text ?? "";
}

/** The second click of a double click is ignored, since it may land on what the first one brought up. */
export function onPress(element, action) {
  element.addEventListener("click", (event) => {
    const near = Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) < 12;
    if (event.detail > 1 || (near && event.timeStamp - lastTap.time < 300)) return;
    if (event.pointerType === "touch") lastTap = { x: event.clientX, y: event.clientY, time: event.timeStamp };
    action();
  });
  element.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  return element;
}
let lastTap = { x: NaN, y: NaN, time: 0 }; // not every phone counts taps in `detail`

export function button(text, action, kind = "plain") {
  return onPress(make(`button.action.${kind}`, { type: "button" }, text), action);
}

export function sentence(text) {
  return /^player_\d/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

export async function ask(path, options = {}) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("the server cannot be reached");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({ error: response.statusText.toLowerCase() }));
  throw Object.assign(new Error(error), { status: response.status });
}

/** Values that last through a reload of this tab, and that no other tab sees. */
export const kept = {
  get: (key) => JSON.parse(sessionStorage.getItem(key)),
  set: (key, value) => sessionStorage.setItem(key, JSON.stringify(value)),
};

/** Rules are written with their lines wrapped. A long line that ends no sentence runs on. */
export function paragraphs(text) {
  return text
    .replace(/(?<=.{80}[^.\n])\n/g, " ")
    .split("\n")
    .map((line) => make("p", {}, line));
}
