import { api } from "../../common/api.js";
import { byId, fill } from "../../common/dom.js";
import { apiUrl, boot } from "../boot.js";
import { messageOf } from "../widgets/toast.js";

/**
 * Loads the globe into the page, or explains there why it cannot be shown.
 * @param {(layer: string) => string | undefined} versionOf The generation that a layer on the globe runs.
 */
export async function loadGlobe(versionOf) {
  try {
    const { Globe } = await import("../../globe/globe.js");
    const globe = new Globe(byId("section", "globe"), {
      frameUrl: boot.frame_url,
      geo: async (layer, name, args) =>
        (await api("POST", apiUrl(`generations/${versionOf(layer)}/geo`), { function: name, args })).answer,
    });
    await globe.ready;
    return globe;
  } catch (error) {
    fill(byId("p", "globe-failure-reason"), messageOf(error));
    byId("div", "globe-failure").hidden = false;
    throw error;
  } finally {
    byId("div", "globe-status").hidden = true;
  }
}
