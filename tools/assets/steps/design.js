// Copies the typeface, and writes a stylesheet that draws an icon before any element with `data-icon="NAME"`.
import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";

const OUT = "static/vendor/design";
const INTER = "node_modules/@fontsource-variable/inter";
const LUCIDE = "node_modules/lucide-static";
const ICONS = `archive archive-restore arrow-up blend camera check chevron-down chevron-up circle-alert
  circle-check circle-stop clock code copy download earth external-link eye eye-off file-code file-up
  git-fork grip-vertical inbox layers link locate-fixed log-out map map-pin menu message-square moon orbit
  panel-left panel-right paperclip pencil plane play plus redo-2 rotate-ccw search share-2 shield-check
  table thumbs-down thumbs-up trash-2 triangle-alert undo-2 user wrench x`.split(/\s+/);

/** @param {string} name */
async function iconRule(name) {
  const file = await readFile(`${LUCIDE}/icons/${name}.svg`, "utf8");
  const svg = file.slice(file.indexOf("<svg")).replace(/\s+/g, " ");
  return `[data-icon="${name}"]{--icon:url("data:image/svg+xml,${encodeURIComponent(svg)}")}\n`;
}

export default async function design() {
  await mkdir(OUT, { recursive: true });
  await copyFile(`${INTER}/files/inter-latin-wght-normal.woff2`, `${OUT}/inter.woff2`);
  await copyFile(`${INTER}/files/inter-latin-ext-wght-normal.woff2`, `${OUT}/inter-ext.woff2`);
  await copyFile(`${INTER}/LICENSE`, `${OUT}/LICENSE-inter.txt`);
  await copyFile(`${LUCIDE}/LICENSE`, `${OUT}/LICENSE-lucide.txt`);
  await writeFile(`${OUT}/icons.css`, (await Promise.all(ICONS.map(iconRule))).join(""));
}
