/** A request that was refused or never answered. The message is fit to show; `status` is 0 with no answer. */
export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} [status]
   * @param {any} [body]
   */
  constructor(message, status = 0, body = {}) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

export const UNREACHABLE = "The server cannot be reached. Check your connection, then try again.";

/**
 * Calls the REST API with the user's session, and gives the JSON answer, if there is one.
 * @param {string} method
 * @param {string} path
 * @param {object} [body] Sent as JSON, unless it is FormData.
 * @returns {Promise<any>}
 */
export async function api(method, path, body) {
  const text = await apiText(method, path, body);
  return text ? JSON.parse(text) : null;
}

/**
 * Calls the server as `api` does, and gives the answer as text.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export async function apiText(method, path, body) {
  const isForm = body instanceof FormData;
  const type = isForm ? undefined : { "Content-Type": "application/json" };
  const headers = { "X-CSRFToken": csrfToken(), "X-Requested-With": "fetch", ...type };
  const unreachable = () => Promise.reject(new ApiError(UNREACHABLE));
  const request = { method, headers, body: isForm ? body : JSON.stringify(body) };
  const response = await fetch(path, request).catch(unreachable);
  if (response.ok) return response.text().catch(unreachable);
  const refusal = await response.json().catch(() => ({}));
  const message =
    refusal.detail ?? `The server answered with error ${response.status}. Try again in a moment.`;
  throw new ApiError(message, response.status, refusal);
}

/** The token is read from the cookie, not the page, because logging in again in another tab changes it. */
export function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
}
