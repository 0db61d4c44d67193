// Cesium's CZML loader and our probe, as one script for embedded V8.
import { readFile } from "node:fs/promises";
import { build } from "esbuild";

/**
 * The internals module expects the browser's global `Cesium`. Here it gets an import instead.
 * @type {import("esbuild").Plugin}
 */
const importCesium = {
  name: "import-cesium",
  setup({ onLoad }) {
    onLoad({ filter: /cesium-internals\.js$/ }, async ({ path }) => ({
      contents: `import * as Cesium from "cesium";${await readFile(path, "utf8")}`,
    }));
  },
};

export default async function czml() {
  await build({
    entryPoints: ["codegen/czml/probe/index.js"],
    outfile: "codegen/vendor/czml.js",
    bundle: true,
    plugins: [importCesium],
    // Built from Cesium's sources, which keep the argument checks that its minified release drops.
    // Names are kept too: the probe reports the class of a value.
    minifyWhitespace: true,
    define: { "import.meta.url": '""' },
    logLevel: "error",
  });
}
