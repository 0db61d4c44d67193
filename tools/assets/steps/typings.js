// What the script verifier knows of the pinned Cesium.
import { readdir, writeFile } from "node:fs/promises";

export default async function typings() {
  const assets = await readdir("node_modules/cesium/Build/Cesium/Assets", { recursive: true });
  const paths = assets.map((path) => `Assets/${path.replaceAll("\\", "/")}`).sort();
  await writeFile("codegen/vendor/bundled-assets.txt", paths.join("\n"));
}
