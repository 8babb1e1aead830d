// A page that covers another, as a replay does, with an entry of its own in the browser's history.

import { setChildren } from "./dom.js";

const snapshot = () => ({ children: [...document.body.children], top: scrollY, focus: document.activeElement });

/**
 * `hidden` is whichever of the two pages is not shown.
 * @type {{ id: number, covering: boolean, hidden: ReturnType<typeof snapshot>, onLeave: () => void } | undefined}
 */
let cover;

addEventListener("popstate", ({ state }) => {
  if (!cover || cover.covering === (state === cover.id)) return;
  const { children, top, focus } = cover.hidden;
  if (cover.covering) cover.onLeave();
  cover = { ...cover, covering: !cover.covering, hidden: snapshot() };
  setChildren(document.body, children);
  if (focus instanceof HTMLElement) focus.focus({ preventScroll: true });
  scrollTo(0, top);
});

/**
 * Call it just before replacing the page. It returns false, and does nothing, if the page is covered already.
 * @param {() => void} onLeave Called when Back uncovers the page.
 */
export function pushPage(onLeave) {
  if (cover?.covering) return false;
  cover = { id: Math.random(), covering: true, hidden: snapshot(), onLeave };
  history.pushState(cover.id, "");
  scrollTo(0, 0);
  return true;
}
