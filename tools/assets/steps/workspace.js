// Bundles the workspace page's modules as one file, since fetching them one by one delays the chat.
// The editor and CodeMirror become a second file, fetched when first needed.
import { rm } from "node:fs/promises";
import { build } from "esbuild";
import { LIT_HTML } from "./lit-html.js";

const OUT = "static/vendor/workspace";

/** The globe finds its files by its own address, so it is not bundled. @type {import("esbuild").Plugin} */
const globeApart = {
  name: "globe-apart",
  setup({ onResolve }) {
    onResolve({ filter: /globe\/globe\.js$/ }, () => ({ path: "../../globe/globe.js", external: true }));
  },
};

/** The build steps run at once, so lit-html is read from its package. @type {import("esbuild").Plugin} */
const litHtmlFromPackage = {
  name: "lit-html-from-package",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /vendor\/lit-html\.js$/ }, () => ({ path: "lit-html", namespace: "vendor" }));
    onLoad({ filter: /.*/, namespace: "vendor" }, () => ({ contents: LIT_HTML, resolveDir: "." }));
  },
};

export default async function workspace() {
  await rm(OUT, { recursive: true, force: true });
  await build({
    entryPoints: ["static/workspace/main.js"],
    outdir: OUT,
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    plugins: [globeApart, litHtmlFromPackage],
  });
}
