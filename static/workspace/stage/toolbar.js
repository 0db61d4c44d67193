// Sharing, forking and exporting.
import { api, apiText } from "../../common/api.js";
import { byId } from "../../common/dom.js";
import { readOnly } from "../boot.js";
import { onPress } from "../widgets/buttons.js";
import { toast } from "../widgets/toast.js";

/** @import { Conversation } from "../conversation.js" */

/** @param {import("../types.js").Workspace} workspace */
export function setUpToolbar(workspace) {
  setUpExport(workspace);
  if (readOnly) setUpFork(workspace.conversation);
  else setUpSharing(workspace);
}

/** @param {import("../types.js").Workspace} workspace */
function setUpExport({ conversation, scene, viewpoint }) {
  const menu = byId("div", "export-menu");
  /**
   * @param {string} href
   * @param {string} suffix
   */
  function save(href, suffix) {
    const download = `${conversation.state.title || "Globe"}${suffix}`;
    Object.assign(document.createElement("a"), { href, download }).click();
  }

  menu.onclick = () => menu.hidePopover();
  onPress(byId("button", "export-picture"), async () => save(await (await scene.globe).screenshot(), ".png"));
  const page = onPress(byId("button", "export-page"), async () => {
    await viewpoint.save();
    const html = await apiText("GET", conversation.url("export"));
    save(URL.createObjectURL(new Blob([html], { type: "application/octet-stream" })), ".html");
  });
  conversation.on("change", () => (page.disabled = !conversation.state.layers.length));
}

/** @param {Conversation} conversation */
function setUpFork(conversation) {
  conversation.on("change", () => (byId("strong", "owner").textContent = conversation.state.owner));
  onPress(byId("button", "fork"), async () => {
    const { id } = await api("POST", conversation.url("fork"), {});
    location.assign(`/c/${id}/`);
  });
}

/** @param {import("../types.js").Workspace} workspace */
function setUpSharing({ conversation, viewpoint }) {
  const link = byId("input", "share-link");
  const create = byId("button", "share-create");
  const copy = byId("button", "share-copy");

  conversation.on("change", () => {
    link.value = conversation.state.share_url ?? "";
    byId("div", "share-on").hidden = !link.value;
    create.hidden = Boolean(link.value);
  });
  onPress(byId("button", "share"), () => {
    byId("dialog", "sharing").showModal();
    return viewpoint.save();
  });
  onPress(create, () => conversation.request("POST", "share", {}).then(() => copy.focus()));
  onPress(byId("button", "share-revoke"), () =>
    conversation.request("DELETE", "share").then(() => create.focus()),
  );
  onPress(copy, async () => {
    link.select();
    // Pages served over plain HTTP have no clipboard.
    await navigator.clipboard?.writeText(link.value);
    toast(navigator.clipboard ? "Link copied." : "The link is selected: copy it with Ctrl+C.");
  });
}
