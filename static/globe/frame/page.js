// The frame's one way out: a channel to the page that holds it.
import { Channel } from "../channel.js";

/** Set before anything that uses it is loaded. @type {Channel} */
export let page;

/** @param {Channel["methods"]} methods */
export function connect(methods) {
  addEventListener("message", function accept({ source, ports }) {
    if (source !== parent || !ports.length) return;
    removeEventListener("message", accept);
    page = new Channel(ports[0], methods);
  });
}

/**
 * One of our static files, from the page's cache.
 * @param {string} url
 * @returns {Promise<Blob>}
 */
export function download(url) {
  return page.call("download", new URL(url, document.baseURI).href);
}
