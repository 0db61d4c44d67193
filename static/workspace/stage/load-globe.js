import { ApiError, api } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { apiUrl, boot } from "../boot.js";
import { persistently } from "../timing.js";
import { messageOf } from "../widgets/toast.js";

/**
 * Answers a script's `geo` call. Only a 400 is the script's mistake. Any other failure begins with
 * "Request has failed", which the frame takes for a network error, so that no repair is asked for.
 * @param {string | undefined} version
 * @param {string} name
 * @param {any[]} args
 */
async function askGeo(version, name, args) {
  const ask = () => api("POST", apiUrl(`generations/${version}/geo`), { function: name, args });
  try {
    return (await persistently(ask)).answer;
  } catch (error) {
    if (error instanceof ApiError && error.status === 400) throw error;
    throw new Error(`Request has failed: ${messageOf(error)}`);
  }
}

/**
 * Loads the globe into the page, or explains there why it cannot be shown.
 * @param {(layer: string) => string | undefined} versionOf Gives the id of the generation that a layer runs.
 */
export async function loadGlobe(versionOf) {
  try {
    const { Globe } = await import("../../globe/globe.js");
    const globe = new Globe(byId("section", "globe"), {
      frameUrl: boot.frame_url,
      geo: (layer, name, args) => askGeo(versionOf(layer), name, args),
    });
    await globe.ready;
    return globe;
  } catch (error) {
    byId("p", "globe-failure-reason").textContent = messageOf(error);
    byId("div", "globe-failure").hidden = false;
    throw error;
  } finally {
    byId("div", "globe-status").hidden = true;
  }
}
