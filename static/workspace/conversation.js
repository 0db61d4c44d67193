import { api } from "../common/api.js";
import { apiUrl, boot, readOnly } from "./boot.js";
import { forgetDrafts } from "./drafts.js";
import { Emitter } from "./emitter.js";
import { policy } from "./policy.js";
import { Socket } from "./socket.js";
import { serial } from "./timing.js";
import { readLive } from "./widgets/connection-banner.js";

/** @import { Generation, Message, Snapshot, State } from "./types.js" */
/** @typedef {Partial<State> & Pick<Snapshot, "messages" | "generations">} Changes */

const PING_MS = 20_000;
// A longer request goes over HTTP, because the socket would close where HTTP explains the refusal.
const MAX_FRAME_LENGTH = 100_000;
// An action's announcement that has not come this long after the reply is taken to be lost.
const ANNOUNCEMENT_MS = 500;

/**
 * The page's copy of one conversation. The server's is the truth: the socket brings each change, and this
 * reads whatever it has missed. A new conversation is stored only once something happens in it.
 *
 * @extends {Emitter<{
 *   change: void,
 *   stream: string | number,
 *   action: NonNullable<Message["action"]>,
 *   deleted: void,
 * }>}
 */
export class Conversation extends Emitter {
  id = boot.conversation;
  /** @type {State} */
  state = {
    title: "",
    archived: false,
    owner: boot.user.name,
    revision: 0,
    view: null,
    share_url: null,
    can_undo: false,
    can_redo: false,
    scenario_time: null,
    layers: [],
    uploads: [],
  };
  /** @type {Map<number, Message>} */
  messages = new Map();
  /** @type {Map<string, Generation>} */
  generations = new Map();
  /** What the model has written so far, by generation or message. @type {Map<string | number, string>} */
  streams = new Map();
  loaded = !this.id;

  /** @type {Socket | undefined} */
  #socket;
  /** @type {Promise<void> | undefined} */
  #creation;
  /** Whether the server refused the last read. The banner that says so stays until a read succeeds. */
  #wasRefused = false;
  /** Whether the next read must start from the beginning. */
  #isStale = false;
  /** @type {PromiseWithResolvers<void>} */
  #nextMerge = Promise.withResolvers();

  refresh = serial(async () => {
    const since = this.state.revision;
    const isWhole = this.#isStale;
    this.#isStale = false;
    const changes = await readLive(this.url("", { since: `${isWhole ? 0 : since}` }));
    this.#wasRefused = !changes;
    // The socket may have brought later changes meanwhile.
    const isOvertaken = this.state.revision > Math.max(since, changes?.revision);
    if (changes && !isOvertaken) this.#merge(changes, isWhole);
    else if (isWhole && changes) this.#reread();
  });

  start() {
    policy.on("change", () => this.loaded && this.emit("change"));
    // The server announces a new policy only over a socket, so a page without one asks from time to time.
    setInterval(() => this.#socket?.open || document.hidden || policy.refresh(), PING_MS);
    if (!this.id) return this.emit("change");
    this.refresh();
    if (readOnly) addEventListener("focus", this.refresh);
    else this.#listen();
  }

  /**
   * @param {string} [resource]
   * @param {Record<string, string>} [query]
   */
  url(resource = "", query = {}) {
    return apiUrl(["conversations", this.id, resource].filter(Boolean).join("/"), query);
  }

  /**
   * Changes the conversation over REST. Like `act`, it resolves once this copy shows the change.
   * @param {string} method
   * @param {string} resource
   * @param {object} [body]
   */
  async request(method, resource, body) {
    await this.#store();
    return this.#thenRefresh(api(method, this.url(resource), body));
  }

  /**
   * @param {string} generation
   * @param {string} action
   * @param {object} [body]
   */
  post(generation, action, body = {}) {
    return this.#thenRefresh(api("POST", apiUrl(`generations/${generation}/${action}`), body));
  }

  /**
   * Sends an action over the socket, or to the matching REST endpoint while the socket is down.
   * @param {"message" | "approve" | "reject" | "stop" | "retry" | "scene" | "outcome" | "edit"} action
   * @param {{ generation?: string } & Record<string, unknown>} [body]
   */
  async act(action, body = {}) {
    if (this.#socket?.open && JSON.stringify(body).length < MAX_FRAME_LENGTH) {
      const { result, revision } = await this.#socket.request(action, body);
      await this.#reach(revision);
      return result;
    }
    if (body.generation) return this.post(body.generation, action, body);
    if (action === "edit") return this.request("PATCH", "", body);
    return this.request("POST", action === "message" ? "messages" : action, body);
  }

  /** The versions of a layer that can be shown, oldest first. @param {string} layer */
  versions(layer) {
    return [...this.generations.values()].filter(
      (each) => each.layer === layer && each.status === "verified",
    );
  }

  /** @param {string} id */
  layer(id) {
    return this.state.layers.find((layer) => layer.id === id);
  }

  get running() {
    return [...this.generations.values()].filter(({ status }) => status === "running");
  }

  get replying() {
    return [...this.messages.values()].some(({ state }) => state === "streaming");
  }

  /** @param {Promise<any>} change */
  async #thenRefresh(change) {
    const result = await change;
    await this.refresh();
    return result;
  }

  /** Waits until this copy has that revision. @param {number} revision */
  async #reach(revision) {
    if (this.state.revision >= revision) return;
    await Promise.race([this.#nextMerge.promise, new Promise((done) => setTimeout(done, ANNOUNCEMENT_MS))]);
    if (this.state.revision < revision) await this.refresh();
  }

  /** Creates the conversation on the server, if it is new. */
  async #store() {
    if (this.id) return;
    this.#creation ??= api("POST", apiUrl("conversations"), {})
      .then(({ id }) => {
        this.id = id;
        history.replaceState(null, "", `/c/${id}/`);
        this.#listen();
      })
      .finally(() => (this.#creation = undefined));
    await this.#creation;
  }

  #listen() {
    let wasClosed = true;
    const socket = new Socket(`/ws/conversations/${this.id}/`, {
      frame: (frame) => {
        if (frame.type === "policy" || wasClosed) policy.refresh();
        wasClosed = false;
        if (frame.type === "delta") this.#append(frame);
        else if (frame.type === "changed") this.#catchUp(frame);
        else if (frame.type === "deleted") this.emit("deleted");
      },
      closed: () => {
        wasClosed = true;
        this.refresh();
      },
    });
    // Announcements can be dropped. A failed ping needs no handling: the socket reconnects.
    const ping = () =>
      socket.request("ping").then(
        ({ result }) => this.#catchUp(result),
        () => {},
      );
    setInterval(() => socket.open && ping(), PING_MS);
    this.#socket = socket;
  }

  /** @param {{ revision: number, changes?: Changes, reread?: boolean }} announced */
  #catchUp({ revision, changes, reread }) {
    if (reread) this.#reread();
    else if (this.#wasRefused) this.refresh();
    else if (changes && this.loaded && revision === this.state.revision + 1) this.#merge(changes);
    else if (revision > this.state.revision) this.refresh();
  }

  /** @param {{ id: string | number, offset: number, text: string }} delta */
  #append({ id, offset, text }) {
    // Text that was missed, as by a page opened halfway through, is shown as an ellipsis.
    this.streams.set(id, (offset ? (this.streams.get(id) ?? "…") : "") + text);
    this.emit("stream", id);
  }

  /** Reads the whole conversation again, which is the only way to learn that rows have been deleted. */
  #reread() {
    this.#isStale = true;
    this.refresh();
  }

  /**
   * @param {Changes} changes
   * @param {boolean} [isWhole] Whether they replace all that this copy has.
   */
  #merge({ messages, generations, ...state }, isWhole = false) {
    const arrived = this.loaded ? messages.filter(({ id }) => !this.messages.has(id)) : [];
    const known = isWhole ? [...this.generations.keys()] : [];
    if (isWhole) for (const rows of [this.messages, this.generations]) rows.clear();
    this.state = { ...this.state, ...state };
    this.loaded = true;
    for (const message of messages) this.messages.set(message.id, message);
    for (const generation of generations) {
      this.generations.set(generation.id, generation);
      if (generation.status !== "running") this.streams.delete(generation.id);
    }
    forgetDrafts(known.filter((id) => !this.generations.has(id)));
    this.#nextMerge.resolve();
    this.#nextMerge = Promise.withResolvers();
    this.emit("change");
    for (const { action } of arrived) {
      if (action?.name === "erased") this.#reread();
      else if (action) this.emit("action", action);
    }
  }
}
