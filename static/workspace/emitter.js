/**
 * Emits named events, each with a detail of its own type.
 * @template {Record<string, unknown>} Details
 */
export class Emitter {
  /** @type {Map<keyof Details, ((detail: any) => unknown)[]>} */
  #listeners = new Map();

  /**
   * @template {keyof Details} Type
   * @param {Type} type
   * @param {(detail: Details[Type]) => unknown} listener
   */
  on(type, listener) {
    this.#listeners.set(type, [...(this.#listeners.get(type) ?? []), listener]);
  }

  /**
   * @template {keyof Details} Type
   * @param {Type} type
   * @param {Details[Type]} [detail]
   */
  emit(type, detail) {
    for (const listener of this.#listeners.get(type) ?? []) listener(detail);
  }
}
