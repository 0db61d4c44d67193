// What the script verifier knows of the pinned Cesium: the compiler, its declarations and the catalogue.
import { build } from "esbuild";
import { readFile, readdir, writeFile } from "node:fs/promises";
import ts from "typescript";
import { parse } from "../../../codegen/script/typescript/program.js";
import { catalogue } from "../typings/catalogue.js";
import { removals } from "../typings/removals.js";

const OUT = "codegen/vendor";

export default async function typings() {
  const standard = [...(await libraries("esnext")).values()].map((text) => text.replace(/^\/\/\/.*/gm, ""));
  const modules = standard.filter((text) => text.includes("export {}"));
  const files = [
    // As one file they are merged once, and not again for each script.
    parse("/lib.d.ts", standard.filter((text) => !modules.includes(text)).join("\n")),
    ...modules.map((text, index) => parse(`/lib.${index}.d.ts`, text)),
    parse("/cesium.d.ts", await readFile("node_modules/cesium/Source/Cesium.d.ts", "utf8")),
    parse("/sandbox.d.ts", await readFile("codegen/script/typescript/sandbox.d.ts", "utf8")),
    parse("/geo.d.ts", await geoDeclarations()),
  ];
  const printer = ts.createPrinter({ removeComments: true });
  const bare = Object.fromEntries(files.map((file) => [file.fileName, printer.printFile(file)]));
  const changes = await readFile("node_modules/cesium/CHANGES.md", "utf8");
  const assets = await readdir("node_modules/cesium/Build/Cesium/Assets", { recursive: true });
  await Promise.all([
    writeFile(
      `${OUT}/catalogue.json`,
      JSON.stringify({ shapes: catalogue(files), removals: removals(changes) }),
    ),
    writeFile(`${OUT}/declarations.json`, JSON.stringify(bare)),
    writeFile(
      `${OUT}/bundled-assets.txt`,
      assets.map((path) => `Assets/${path.replaceAll("\\", "/")}`).join("\n"),
    ),
    build({
      entryPoints: ["codegen/script/typescript/compiler.js"],
      outfile: `${OUT}/compiler.js`,
      bundle: true,
      minify: true,
      charset: "ascii",
      logLevel: "error",
    }),
  ]);
}

/** The shared types of `geo`, then the `TYPESCRIPT` string of each computed value's module. */
async function geoDeclarations() {
  const folder = "codegen/geo/values";
  const modules = (await readdir(folder)).filter((name) => name.endsWith(".py")).sort();
  const sources = await Promise.all(modules.map((name) => readFile(`${folder}/${name}`, "utf8")));
  const own = sources.map((source) => source.match(/^TYPESCRIPT = """(.*?)"""/ms)?.[1] ?? "");
  return [await readFile("codegen/geo/adapters/script.d.ts", "utf8"), ...own].join("\n");
}

/**
 * One of TypeScript's standard libraries and all that it refers to, oldest first.
 * @param {string} name @param {Map<string, string>} found
 */
async function libraries(name, found = new Map()) {
  const text = await readFile(`node_modules/typescript/lib/lib.${name}.d.ts`, "utf8");
  for (const { fileName } of ts.preProcessFile(text).libReferenceDirectives) {
    if (!found.has(fileName)) await libraries(fileName, found);
  }
  return found.set(name, text);
}
