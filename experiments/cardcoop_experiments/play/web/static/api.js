// HTTP requests to the server.

const UNREACHABLE = "the server cannot be reached";

/**
 * The whole URL of a path such as "/api/lobby". Behind a proxy, the site may itself lie under a path.
 * @param {string} path
 */
export const siteUrl = (path) => new URL(`..${path}`, import.meta.url).href;

/** The server refused a request. The message is its reason. */
export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path What follows "/api/".
 * @param {RequestInit} [options]
 */
export async function request(path, options = {}) {
  const response = await fetch(siteUrl(`/api/${path}`), options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  // A proxy's own refusals are not JSON, and over HTTP/2 they have no status text either.
  const { status } = response;
  const plainly = status === 413 ? "that is too large to send" : status === 502 ? UNREACHABLE : `error ${status}`;
  const { error } = await response.json().catch(() => ({ error: plainly }));
  throw new ApiError(error, status);
}

/** @type {<Reply>(path: string, options?: RequestInit) => Promise<Reply>} */
export const fetchJson = async (path, options) => (await request(path, options)).json();
