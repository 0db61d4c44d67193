// Loads a CZML document.

/** This many packets are read between two turns of the event loop, so that a large document freezes nothing. */
const SLICE = 1000;

/** @type {import("./index.js").DocumentLoader} */
export async function loadCzml(text, isCancelled) {
  const packets = [JSON.parse(text)].flat();
  const source = new Cesium.CzmlDataSource();
  for (let i = 0; i < packets.length && !isCancelled(); i += SLICE) {
    if (i) await new Promise((resolve) => setTimeout(resolve));
    await source.process(packets.slice(i, i + SLICE), { sourceUri: document.baseURI });
  }
  return source;
}
