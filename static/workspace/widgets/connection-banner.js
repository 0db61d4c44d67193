import { api, ApiError } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { persistently } from "../timing.js";

/**
 * Reads what a live page shows. While the server cannot answer, it shows a banner and keeps trying.
 * @param {string} url
 * @returns {Promise<any>} Null if the server refuses, in which case a banner says why.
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

/** @param {"lost" | "gone" | "logged-out" | null} problem */
function showBanner(problem) {
  // A new conversation gets its address after the page has loaded.
  byId("a", "log-in-again").search = String(new URLSearchParams({ next: location.pathname }));
  for (const banner of byId("div", "connection").querySelectorAll("p"))
    banner.hidden = banner.dataset.problem !== problem;
}
