// JSON values that last through a reload of this tab, and that no other tab sees.

export const tabStorage = {
  /** @param {string} key */
  get: (key) => JSON.parse(sessionStorage.getItem(key) ?? "null"),
  /**
   * @param {string} key
   * @param {unknown} value
   */
  set: (key, value) => sessionStorage.setItem(key, JSON.stringify(value)),
};
