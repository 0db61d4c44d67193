// The channel to the page that holds the frame. It is the frame's only contact with the app.
import { Channel } from "../channel.js";

/** It is set by `connect`, before any module that uses it is loaded. @type {Channel} */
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
 * Fetches one of our static files through the page, which has an HTTP cache.
 * @param {string} url
 * @returns {Promise<Blob>}
 */
export function download(url) {
  return page.call("download", new URL(url, document.baseURI).href);
}
