// What the parts of the host's page share: requests that carry the host's key, and the place where errors show.

import { fetchJson } from "./api.js";
import { create, setText, showError } from "./dom.js";
import { tabStorage } from "./storage.js";

export const alert = create("p.alert", { role: "alert" });

/** @type {typeof fetchJson} */
export const fetchAsHost = (path, options) =>
  fetchJson(path, { ...options, headers: { Authorization: `Bearer ${tabStorage.get("key")}` } });
/** @type {<Reply>(path: string, body?: BodyInit) => Promise<Reply>} */
export const post = (path, body) => fetchAsHost(path, { method: "POST", body });

/** @param {() => Promise<unknown>} work */
export async function showingErrors(work) {
  setText(alert, "");
  try {
    await work();
  } catch (error) {
    showError(alert, error);
  }
}
