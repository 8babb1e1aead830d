// HTTP requests to the server.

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
 * @template Reply
 * @param {string} path What follows "/api/".
 * @param {RequestInit} [options]
 * @returns {Promise<Reply>}
 */
export async function fetchJson(path, options = {}) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("the server cannot be reached");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({ error: response.statusText.toLowerCase() }));
  throw new ApiError(error, response.status);
}
