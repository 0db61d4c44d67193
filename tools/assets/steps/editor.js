// The source editor, bundled with CodeMirror.
import { build } from "esbuild";

export default async function editor() {
  await build({
    entryPoints: ["static/workspace/editor/editor.js"],
    outfile: "static/vendor/editor.js",
    bundle: true,
    minify: true,
    format: "esm",
  });
}
