// Bundles lit-html, with the directives that the pages use, as one module that a browser can import.
import { copyFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const OUT = "static/vendor/lit-html";

// `styleMap` is left out, because it writes a style attribute, which our Content-Security-Policy refuses.
export const LIT_HTML = `export { html, nothing, render } from "lit-html";
export { guard } from "lit-html/directives/guard.js";
export { ifDefined } from "lit-html/directives/if-defined.js";
export { keyed } from "lit-html/directives/keyed.js";
export { live } from "lit-html/directives/live.js";
export { ref } from "lit-html/directives/ref.js";
export { repeat } from "lit-html/directives/repeat.js";
export { when } from "lit-html/directives/when.js";
`;

export default async function litHtml() {
  await build({
    stdin: { contents: LIT_HTML, resolveDir: "." },
    outfile: `${OUT}.js`,
    bundle: true,
    minify: true,
    format: "esm",
  });
  await writeFile(`${OUT}.d.ts`, `${LIT_HTML}export type { TemplateResult } from "lit-html";\n`);
  await copyFile("node_modules/lit-html/LICENSE", `${OUT}.LICENSE.txt`);
}
