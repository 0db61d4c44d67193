import { api, ApiError } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { persistently } from "../timing.js";

/**
 * Reads what a live page shows, waiting out a server that cannot answer, with a banner that says so.
 * @param {string} url
 * @returns {Promise<any>} Null if the server refuses, which has its banner too.
 */
export async function readLive(url) {
  try {
    const answer = await persistently(
      () => api("GET", url),
      () => showBanner("lost"),
    );
    showBanner(null);
    return answer;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    showBanner(error.status === 404 ? "gone" : "logged-out");
    return null;
  }
}

/** @param {"lost" | "gone" | "logged-out" | null} link */
function showBanner(link) {
  // A new conversation gets its address after the page has loaded.
  byId("a", "log-in-again").search = String(new URLSearchParams({ next: location.pathname }));
  for (const banner of byId("div", "link").querySelectorAll("p"))
    banner.hidden = banner.dataset.link !== link;
}
