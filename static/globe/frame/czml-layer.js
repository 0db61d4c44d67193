import { Layer } from "./layer.js";

/** Packets read between two turns of the event loop. */
const SLICE = 1000;

export class CzmlLayer extends Layer {
  async load() {
    const packets = [JSON.parse(this.source)].flat();
    const source = new Cesium.CzmlDataSource();
    for (let i = 0; i < packets.length && !this.disposed; i += SLICE) {
      if (i) await new Promise((resolve) => setTimeout(resolve));
      await source.process(packets.slice(i, i + SLICE), { sourceUri: document.baseURI });
    }
    if (this.disposed) return;
    this.adoptClock(source);
    await this.attach(source);
    this.ms = performance.now() - this.addedAt;
  }
}
