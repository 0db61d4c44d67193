// A layer that shows a document, such as CZML, and runs no code.
import { Layer } from "./layer.js";

export class DocumentLayer extends Layer {
  #load;

  /**
   * @param {import("../../globe.js").LayerSpec} spec
   * @param {import("../../kinds/index.js").DocumentLoader} load
   */
  constructor(spec, load) {
    super(spec);
    this.#load = load;
  }

  async load() {
    const source = await this.#load(this.source, () => this.disposed);
    if (this.disposed) return;
    this.adoptClock(source);
    await this.graphics.attach(source);
    this.ms = performance.now() - this.addedAt;
  }
}
