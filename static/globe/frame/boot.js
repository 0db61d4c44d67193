// The frame's entry point: loads the libraries, then the modules that need them.
import { connect, download, page } from "./page.js";

const NO_WEBGL =
  "The globe needs WebGL, which this browser has switched off or does not support. " +
  "Turn on hardware acceleration in its settings, or try another browser.";

async function loadLibraries() {
  const script = document.createElement("script");
  script.src = URL.createObjectURL(await download("libraries.js"));
  Object.assign(globalThis, { CESIUM_BASE_URL: document.baseURI });
  await new Promise((resolve, reject) => {
    script.onload = resolve;
    script.onerror = () => reject(new Error("CesiumJS could not be loaded."));
    document.head.append(script);
  });
  URL.revokeObjectURL(script.src);
}

async function start() {
  const probe = document.createElement("canvas").getContext("webgl2");
  if (!probe) throw new Error(NO_WEBGL);
  probe.getExtension("WEBGL_lose_context")?.loseContext();
  await loadLibraries();
  const { commands, prepared } = await import("./commands.js");
  await prepared;
  Object.assign(page.methods, commands);
}

connect({ ping() {}, start });
