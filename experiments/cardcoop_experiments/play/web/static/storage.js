// JSON values that the browser keeps for the page. To set one to null removes it.

/** @param {Storage} storage */
const jsonIn = (storage) => ({
  /** @param {string} key */
  get: (key) => JSON.parse(storage.getItem(key) ?? "null"),
  /**
   * @param {string} key
   * @param {unknown} value
   */
  set: (key, value) => (value === null ? storage.removeItem(key) : storage.setItem(key, JSON.stringify(value))),
});

/** These last through a reload of this tab, and no other tab sees them. */
export const tabStorage = jsonIn(sessionStorage);
/** These outlive the tab, so they must hold no link or key. */
export const lastingStorage = jsonIn(localStorage);
