// Routes Cesium's downloads: bundled files come through the page, and failures remember their addresses.
import { routeDownloads } from "../../cesium-internals.js";
import { download } from "../page.js";

/** The address behind each failed request. @type {WeakMap<object, string>} */
export const failedUrls = new WeakMap();

/** Raised with the address and the HTTP status of each failed request. */
export const requestFailed = new Cesium.Event();

/** @import { Deferred } from "../../cesium-internals.js" */

/**
 * @param {string} url
 * @param {Deferred} deferred
 * @param {(url: string, deferred: Deferred) => unknown} load
 */
function route(url, deferred, load) {
  /** @type {string | undefined} */
  let local;
  const release = () => local && URL.revokeObjectURL(local);
  /** @type {Deferred} */
  const watched = {
    resolve(value) {
      release();
      deferred.resolve(value);
    },
    reject(error) {
      release();
      const failure =
        error instanceof Error || error instanceof Cesium.RequestErrorEvent
          ? error
          : new Cesium.RequestErrorEvent();
      failedUrls.set(failure, url);
      requestFailed.raiseEvent(url, Reflect.get(failure, "statusCode"));
      deferred.reject(failure);
    },
  };
  if (!URL.parse(url, document.baseURI)?.href.startsWith(document.baseURI)) return load(url, watched);
  download(url).then(
    (blob) => load((local = URL.createObjectURL(blob)), watched),
    () => watched.reject(new Cesium.RequestErrorEvent(404)),
  );
}

export function routeRequests() {
  routeDownloads(route);
}
