// CesiumJS and QuickJS for the globe's frame, in a folder named after its content so that it is cached for good.
import { createHash } from "node:crypto";
import { cp, mkdir, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { build, transform } from "esbuild";

const OUT = "static/vendor/globe";
const CESIUM = "node_modules/cesium/Build";
const QUICKJS = "node_modules/@jitl/quickjs-ng-wasmfile-release-sync/dist";
const EMBEDDED_WORKERS = /globalThis\.CESIUM_WORKERS ?= ?atob\("[^"]+"\)/;
const WORTH_COMPRESSING = /\.(js|json|css|wasm)$/;

/** The release build drops the DeveloperError checks that repair needs, so only its workers are used. */
async function cesium() {
  const checked = await readFile(`${CESIUM}/CesiumUnminified/Cesium.js`, "utf8");
  const workers = (await readFile(`${CESIUM}/Cesium/Cesium.js`, "utf8")).match(EMBEDDED_WORKERS);
  if (!workers || !EMBEDDED_WORKERS.test(checked)) throw new Error("Cesium no longer embeds its workers.");
  const source = checked.replace(EMBEDDED_WORKERS, () => workers[0]);
  return (await transform(source, { minify: true, legalComments: "eof" })).code;
}

async function libraries() {
  const contents = `
    export { default as DOMPurify } from "dompurify";
    export { default as loadQuickJS } from "./${QUICKJS}/emscripten-module.browser.mjs";`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    minify: true,
    globalName: "libraries",
    define: { "import.meta.url": '""' },
    write: false,
  });
  return outputFiles[0].text;
}

export default async function () {
  const [parts, wasm] = await Promise.all([
    Promise.all([cesium(), libraries()]),
    readFile(`${QUICKJS}/emscripten-module.wasm`),
  ]);
  const script = parts.join("\n");
  const version = createHash("sha256").update(script).update(wasm).digest("hex").slice(0, 12);
  const folder = `${OUT}/${version}`;
  await rm(OUT, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  await Promise.all([
    writeFile(`${folder}/libraries.js`, script),
    writeFile(`${folder}/quickjs.wasm`, wasm),
    ...["Assets", "ThirdParty", "Widgets/Images", "Widgets/widgets.css"].map((path) =>
      cp(`${CESIUM}/Cesium/${path}`, `${folder}/${path}`, { recursive: true }),
    ),
    cp("node_modules/cesium/LICENSE.md", `${folder}/LICENSE.md`),
  ]);
  const files = (await readdir(folder, { recursive: true })).filter((file) => WORTH_COMPRESSING.test(file));
  await Promise.all(
    files.map(async (file) =>
      writeFile(`${folder}/${file}.gz`, await promisify(gzip)(await readFile(`${folder}/${file}`))),
    ),
  );
  const { version: cesiumVersion } = JSON.parse(await readFile("node_modules/cesium/package.json", "utf8"));
  await writeFile(`${OUT}/manifest.json`, JSON.stringify({ folder: version, cesium: cesiumVersion }));
}
