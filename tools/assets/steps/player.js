// The player of exported scenes as one script, which is copied into each exported page.
import { build } from "esbuild";

export default async function player() {
  await build({
    entryPoints: ["static/globe/export/player.js"],
    outfile: "static/vendor/player.js",
    bundle: true,
    format: "esm",
  });
}
