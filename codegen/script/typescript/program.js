// A TypeScript program over the declarations that scripts are checked against, and names for its types.
// The build uses it to write the catalogue; embedded V8 uses it to read a script.
import ts from "typescript";

/** @typedef {string | Container} Type A primitive, the name of a shape in the catalogue, or a container. */
/** @typedef {{ 0: "Array" | "Promise", 1: Type[] }} Container Written as a pair. */

export const SCRIPT = "/script.js";
const MAX_DEPTH = 4;

/** @type {ts.CompilerOptions} */
const OPTIONS = {
  allowJs: true,
  checkJs: true,
  noEmit: true,
  noLib: true,
  noImplicitAny: true,
  skipLibCheck: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  types: [],
};

/** @param {string} name @param {string} text */
export function parse(name, text) {
  const jsDocParsingMode = name === SCRIPT ? ts.JSDocParsingMode.ParseNone : ts.JSDocParsingMode.ParseAll;
  return ts.createSourceFile(name, text, { languageVersion: ts.ScriptTarget.ESNext, jsDocParsingMode }, true);
}

/** @param {ts.SourceFile[]} files @param {ts.Program} [previous] */
export function createProgram(files, previous) {
  const byName = new Map(files.map((file) => [file.fileName, file]));
  const resolvedModule = { resolvedFileName: "/cesium.d.ts", extension: ts.Extension.Dts };
  /** @type {ts.CompilerHost} */
  const host = {
    getSourceFile: (name) => byName.get(name),
    fileExists: (name) => byName.has(name),
    resolveModuleNameLiterals: (names) =>
      names.map(({ text }) => ({ resolvedModule: text === "cesium" ? resolvedModule : undefined })),
    readFile: () => undefined,
    writeFile: () => {},
    getDefaultLibFileName: () => "/lib.d.ts",
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (name) => name,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
  };
  return ts.createProgram([...byName.keys()], OPTIONS, host, previous);
}

/**
 * The alternatives that a type stands for.
 * @param {ts.TypeChecker} checker
 * @param {ts.Type} type
 * @param {(name: string, type: ts.Type) => void} [onShape] Told of each shape that is named.
 * @returns {Type[]}
 */
export function describe(checker, type, onShape, depth = 0) {
  /** @param {ts.Type | undefined} inner @returns {Type[]} */
  const nested = (inner) =>
    inner && depth < MAX_DEPTH ? describe(checker, inner, onShape, depth + 1) : ["any"];
  const { flags } = type;
  if (flags & ts.TypeFlags.EnumLike && type.symbol) {
    const declaration = declarationOf(type);
    return [declaration ? pathOf(ts.isEnumMember(declaration) ? declaration.parent : declaration) : "any"];
  }
  if (type.isUnion()) {
    const all = type.types.flatMap((member) => describe(checker, member, onShape, depth));
    return [...new Map(all.map((one) => [String(one), one])).values()];
  }
  if (flags & ts.TypeFlags.NumberLike) return ["number"];
  if (flags & ts.TypeFlags.StringLike) return ["string"];
  if (flags & ts.TypeFlags.BooleanLike) return ["boolean"];
  if (flags & ts.TypeFlags.Void) return ["void"];
  if (!(flags & ts.TypeFlags.Object)) return ["any"];
  if (checker.isArrayType(type) || checker.isTupleType(type))
    return [["Array", nested(type.getNumberIndexType())]];
  const declaration = type.symbol && declarationOf(type);
  if (!declaration) return ["any"];
  const file = declaration.getSourceFile().fileName;
  if (file.startsWith("/lib.") && type.symbol.name === "Promise") {
    return [["Promise", nested(checker.getAwaitedType(type))]];
  }
  if (file === SCRIPT || (file.startsWith("/lib.") && !(type.symbol.flags & ts.SymbolFlags.Interface))) {
    return [type.getCallSignatures().length ? "function" : "any"];
  }
  const isStatic =
    type.symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Enum | ts.SymbolFlags.ValueModule) &&
    /** @type {ts.ObjectType} */ (type).objectFlags & ts.ObjectFlags.Anonymous;
  const name = ts.isSourceFile(declaration)
    ? "typeof Cesium"
    : (isStatic ? "typeof " : "") + pathOf(declaration);
  onShape?.(name, type);
  return [name];
}

/**
 * "Cartesian3.fromDegrees", "Camera#flyTo", "Camera#flyTo.options" or "Primitive#constructor.options".
 * @param {ts.Node} node
 * @returns {string}
 */
export function pathOf(node) {
  if (ts.isSourceFile(node)) return "";
  const outer = pathOf(node.parent);
  if (ts.isFunctionLike(node.parent) && !ts.isAccessor(node.parent) && node.parent.type === node)
    return `${outer}.result`;
  const declaration = /** @type {ts.Declaration} */ (node);
  const name = ts.isConstructorDeclaration(node)
    ? "constructor"
    : ts.getNameOfDeclaration(declaration)?.getText();
  if (!name || !outer) return name ?? outer;
  const isStatic = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Static;
  const inClass = ts.isClassDeclaration(node.parent) || ts.isInterfaceDeclaration(node.parent);
  return `${outer}${inClass && !isStatic ? "#" : "."}${name}`;
}

/**
 * A class may share its name with a namespace or an interface, and comes before them.
 * @param {ts.Type} type
 */
export function declarationOf({ symbol }) {
  return symbol.valueDeclaration ?? symbol.declarations?.[0];
}
