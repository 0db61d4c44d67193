// Cesium's CZML loader and our probe, as one script for embedded V8.
import { build } from "esbuild";

export default async function czml() {
  await build({
    entryPoints: ["codegen/czml/probe/index.js"],
    outfile: "codegen/vendor/czml.js",
    bundle: true,
    // Built from Cesium's sources, which keep the argument checks that its minified release drops.
    // Names are kept too: the probe reports the class of a value.
    minifyWhitespace: true,
    define: { "import.meta.url": '""' },
    logLevel: "error",
  });
}
