import { byId } from "../common/dom.js";

/** @type {import("./types.js").Boot} */
export const boot = JSON.parse(byId("script", "boot").text);

export const readOnly = Boolean(boot.share);

/**
 * An API address, with the share token that a read-only viewer needs.
 * @param {string} path
 * @param {Record<string, string>} [query]
 */
export function apiUrl(path, query = {}) {
  const search = String(new URLSearchParams(boot.share ? { ...query, share: boot.share } : query));
  return `/api/${path}/${search && `?${search}`}`;
}
