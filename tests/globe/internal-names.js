// Prints, as JSON, the private or undocumented names of Cesium that each given file uses.
// A name counts if it starts with an underscore, or if Cesium has it at run time but not in its typings.
import { readFileSync, readdirSync } from "node:fs";
import { argv } from "node:process";
import ts from "typescript";
import * as Cesium from "cesium";

const LIBRARY = "node_modules/typescript/lib";
const read = (path) => readFileSync(path, "utf8");
/** The names of the members and exports that a file of typings declares. */
const DECLARATION = /^\s*(?:(?:export|declare|static|readonly|get|class|enum|function|namespace|interface|const|var) )*(\w+)/gm;
const declaredIn = (path) => [...read(path).matchAll(DECLARATION)].map((match) => match[1]);

const documented = new Set(declaredIn("node_modules/cesium/Source/Cesium.d.ts"));
const libraries = readdirSync(LIBRARY).filter((file) => /^lib\.(dom|es).*\.d\.ts$/.test(file));
const standard = new Set(libraries.flatMap((file) => declaredIn(`${LIBRARY}/${file}`)));
const membersOf = (value) => (Object(value) === value ? Object.getOwnPropertyNames(value) : []);
const isClass = (value) => typeof value === "function";
const hiddenExports = new Set(Object.keys(Cesium).filter((name) => !documented.has(name)));
const hiddenMembers = new Set(
  Object.entries(Cesium)
    .filter(([name, value]) => documented.has(name) && isClass(value))
    .flatMap(([, type]) => [...membersOf(type), ...membersOf(type.prototype)])
    .filter((name) => !documented.has(name) && !standard.has(name)),
);

/** The names that a file reads or writes as members, and those that it declares itself. */
function namesIn(path) {
  const [used, declared] = [new Set(), new Set()];
  const visit = (node) => {
    const { parent, text } = node;
    if (ts.isStringLiteral(node)) {
      for (const part of /^[\w.]+$/.test(text) && text !== "_blank" ? text.split(".") : []) used.add(part);
    } else if (ts.isIdentifier(node) && (parent.name === node || parent.propertyName === node)) {
      const isTaken = ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent);
      const isUse = ts.isPropertyAccessExpression(parent) || ts.isImportSpecifier(parent) || isTaken;
      const isPrivateKey = text.startsWith("_") && ts.isObjectLiteralExpression(parent.parent);
      if (isUse || isPrivateKey) used.add(text);
      else if (!ts.isParameter(parent)) declared.add(text);
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(path, read(path), ts.ScriptTarget.Latest, true));
  return { path, used, declared };
}

const files = argv.slice(2).map(namesIn);
const ours = new Set(files.flatMap(({ declared }) => [...declared]));
const isInternal = (name) =>
  /^_[a-zA-Z]/.test(name) || ((hiddenExports.has(name) || hiddenMembers.has(name)) && !ours.has(name));
console.log(JSON.stringify(Object.fromEntries(files.map(({ path, used }) => [path, [...used].filter(isInternal)]))));
