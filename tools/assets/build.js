// Builds static/vendor and codegen/vendor from the pinned npm packages.
// Each file in steps/ exports one build step; name some to run only those.
import { mkdir, readdir } from "node:fs/promises";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("../..", import.meta.url)));
await mkdir("static/vendor", { recursive: true });
await mkdir("codegen/vendor", { recursive: true });

const wanted = process.argv.slice(2);
const steps = (await readdir("tools/assets/steps")).map((file) => basename(file, ".js"));
await Promise.all(
  (wanted.length ? wanted : steps).map(async (name) => (await import(`./steps/${name}.js`)).default()),
);
