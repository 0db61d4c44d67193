// Turns whatever was thrown into a message, a line and a cause.
import { LimitError } from "../../../sandbox/policy.js";
import { failedUrls } from "../viewer/requests.js";
import { config } from "../viewer/viewer.js";

const ION = /^https:\/\/[^/]*\bcesium\.com\//;
/** Cesium wraps some failed requests in a plain error, which only these words tell from a script's own fault. */
const WRAPPED_REQUEST = /Request has failed|Failed to (load|obtain)|An error occurred while accessing/;

/** @typedef {import("../../globe.js").LayerError} LayerError */

/**
 * @param {string} url
 * @param {number} [status]
 * @returns {Omit<LayerError, "line">}
 */
export function requestFailure(url, status) {
  if (ION.test(url) && !config.ionToken) {
    return {
      cause: "ion",
      message: "This needs Cesium ion, and no ion token is set. An admin can set CESIUM_ION_TOKEN.",
    };
  }
  // The query is left out, because it may hold a token.
  const address = url.split("?")[0].slice(0, 200);
  if (ION.test(url) && status) return { cause: "ion", message: `Cesium ion refused ${address} (${status}).` };
  // A wrong name for a bundled file is the script's own mistake, so it is sent for repair.
  const absolute = URL.parse(address, document.baseURI)?.href ?? address;
  if (absolute.startsWith(document.baseURI)) {
    return { cause: "script", message: `${absolute.slice(document.baseURI.length)} is not a bundled asset.` };
  }
  if (!/^https?:/.test(absolute))
    return { cause: "script", message: `${address.slice(0, 60)} could not be read.` };
  const why = status ? `the server answered ${status}` : "its origin is not allowed, or it cannot be reached";
  return { cause: "network", message: `${address} could not be loaded: ${why}.` };
}

/**
 * @param {any} error
 * @param {number | null} line
 * @param {"script" | "render"} cause unless the error itself shows another
 * @returns {LayerError}
 */
export function explain(error, line, cause) {
  const url = failedUrls.get(error);
  if (url) return { ...requestFailure(url, error.statusCode), line };
  if (error instanceof LimitError) return { message: error.message, line, cause: "limit" };
  const message = describe(error).split(/\n\s*(Original stack|Error\n\s+at )/)[0];
  return { message, line, cause: WRAPPED_REQUEST.test(message) ? "network" : cause };
}

/** @param {any} error */
function describe(error) {
  if (typeof error?.message !== "string")
    return `Uncaught ${typeof error === "object" ? "object" : String(error)}`;
  return error.name && error.name !== "Error" ? `${error.name}: ${error.message}` : error.message;
}
