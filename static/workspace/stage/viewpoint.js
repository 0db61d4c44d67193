import { byId } from "../../common/dom.js";
import { readOnly } from "../boot.js";
import { policy } from "../policy.js";
import { serial } from "../timing.js";
import { showOptions } from "../widgets/select.js";
import { toastError } from "../widgets/toast.js";

/** @import { Globe } from "../../globe/globe.js" */

// If a busy globe takes longer than this to describe itself, a message is sent with its last description.
const DESCRIBE_MS = 1500;

/** What the chat model's small tools do. @type {Record<string, (globe: Globe, args: any) => Promise<unknown>>} */
const ACTIONS = {
  flyTo: (globe, destination) => globe.flyTo(destination),
  zoomTo: (globe, { layer }) => globe.zoomTo(layer),
  setClock: (globe, clock) => globe.setClock(clock),
  setLighting: (globe, { enabled }) => globe.setLighting(enabled),
  async setBaseMap(globe, { name }) {
    // An admin may have added the map a moment ago.
    await policy.refresh();
    await globe.setBaseMap(name);
  },
};

/** The camera, clock, lighting and base map: restored on opening, and saved whenever they come to rest. */
export class Viewpoint {
  #conversation;
  #scene;
  /**
   * The globe is kept here only once the saved view is back, so that nothing saves over that view.
   * @type {Globe | undefined}
   */
  #globe;
  /** @type {object | undefined} */
  #description;
  #baseMap = byId("select", "base-map");

  /**
   * @param {import("../conversation.js").Conversation} conversation
   * @param {import("./scene.js").Scene} scene
   */
  constructor(conversation, scene) {
    this.#conversation = conversation;
    this.#scene = scene;
    conversation.on("action", ({ name, args }) => this.do(name, args).catch(toastError));
    this.#baseMap.onchange = () => this.do("setBaseMap", { name: this.#baseMap.value }).catch(toastError);
    this.#offerBaseMaps();
    policy.on("change", ({ frame }) => {
      this.#offerBaseMaps();
      if (frame !== policy.now.frame) this.#globe?.restart();
    });
    // If the globe cannot be shown, `loadGlobe` has already said why.
    this.#restore().catch(() => {});
  }

  /**
   * @param {string} action
   * @param {object} args
   */
  async do(action, args) {
    await ACTIONS[action](await this.#scene.globe, args);
  }

  save = serial(async () => {
    try {
      if (!this.#globe) return;
      const [view, description] = await Promise.all([this.#globe.getView(), this.#globe.describe()]);
      this.#description = description;
      this.#baseMap.value = view.baseMap;
      const { id, state } = this.#conversation;
      if (readOnly || !id) return;
      await this.#conversation.act("edit", { view: { ...view, scenarioTime: state.scenario_time } });
    } catch {
      // The view is saved again at its next change, and a lost connection has its own banner.
    }
  });

  /** What the chat model is told of the globe. */
  async describe() {
    const fresh = this.#globe?.describe().then((description) => (this.#description = description));
    await Promise.race([fresh?.catch(() => {}), new Promise((done) => setTimeout(done, DESCRIBE_MS))]);
    return this.#description;
  }

  #offerBaseMaps() {
    const options = policy.now.base_maps.map((name) => ({ value: name, label: name }));
    showOptions(this.#baseMap, options, this.#baseMap.value);
    this.#baseMap.hidden = policy.now.base_maps.length < 2;
  }

  async #restore() {
    const restored = new Promise((done) => this.#scene.on("restored", done));
    let hasNewLayer = false;
    this.#scene.on("placed", ({ isFirstRun }) => {
      hasNewLayer ||= isFirstRun;
      this.save();
    });

    const { frame } = policy.now;
    const globe = await this.#scene.globe;
    const { view } = this.#conversation.state;
    if (view) await globe.setView(view);
    this.#globe = globe;
    if (frame !== policy.now.frame) globe.restart();
    globe.addEventListener("view", this.save);

    await restored;
    if (hasNewLayer) return;
    const top = this.#scene.layers.findLast(({ visible }) => visible);
    // Loading the layers has changed the clock and the lighting, so those are set again. The camera is
    // not, because the user may have moved it by now.
    if (view) await globe.setView({ ...view, camera: undefined });
    else if (top) await globe.zoomTo(top.id);
    await this.save();
  }
}
