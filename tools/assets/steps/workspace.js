// The workspace page's modules as one file, since fetching them one by one delays the chat.
// The editor and CodeMirror become a second file, fetched when first needed.
import { rm } from "node:fs/promises";
import { build } from "esbuild";

const OUT = "static/vendor/workspace";

/** The globe finds its files by its own address, so it stays where it is. @type {import("esbuild").Plugin} */
const globeApart = {
  name: "globe-apart",
  setup({ onResolve }) {
    onResolve({ filter: /globe\/globe\.js$/ }, () => ({ path: "../../globe/globe.js", external: true }));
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
    plugins: [globeApart],
  });
}
