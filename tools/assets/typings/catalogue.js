// Every class, function and option bag that a script can reach, as data for codegen/script/catalogue.py.
import ts from "typescript";
import {
  createProgram,
  declarationOf,
  describe,
  pathOf,
} from "../../../codegen/script/typescript/program.js";
import { refine } from "./refinements.js";
import * as runtime from "./runtime.js";

const BUILT_IN_TYPES = [
  "Array",
  "Promise",
  "Map",
  "Set",
  "String",
  "Number",
  "Boolean",
  "Object",
  "Function",
];
const NOT_IN_QUICKJS = ["Atomics", "SuppressedError", "DisposableStack", "AsyncDisposableStack"];

/** @param {ts.SourceFile[]} files */
export function catalogue(files) {
  const checker = createProgram(files).getTypeChecker();
  const reader = new Reader(checker);
  const members = checker
    .getSymbolsInScope(files[0], ts.SymbolFlags.Variable | ts.SymbolFlags.Function)
    .filter(({ name }) => !NOT_IN_QUICKJS.includes(name))
    .map((symbol) => ({ name: symbol.name, types: reader.typeOf(checker.getTypeOfSymbol(symbol)) }));
  for (const name of BUILT_IN_TYPES) {
    const symbol = checker.resolveName(name, undefined, ts.SymbolFlags.Type, false);
    if (symbol) reader.named.set(name, checker.getDeclaredTypeOfSymbol(symbol));
  }
  /** @type {import("./refinements.js").Shapes} */
  const shapes = { globalThis: { kind: "builtin", members } };
  // Reading a shape adds the shapes that it names, and this loop goes on to visit those too.
  for (const [name, type] of reader.named) shapes[name] = reader.shape(name, type);
  for (const [name, key] of reader.keysRead) {
    if (shapes[name]?.kind === "options") shapes[name].undeclared.push(key);
  }
  refine(shapes);
  return shapes;
}

/** Facts that do not hold are left undefined, which keeps them out of the JSON. */
class Reader {
  /** @type {Map<string, ts.Type>} */
  named = new Map();
  /** A type, and a key that some function reads from a parameter of it. @type {[string, string][]} */
  keysRead = [];

  /** @param {ts.TypeChecker} checker */
  constructor(checker) {
    this.checker = checker;
  }

  /** @param {ts.Type} type */
  typeOf(type) {
    return describe(this.checker, type, (name, shape) => this.named.has(name) || this.named.set(name, shape));
  }

  /** @param {string} name @param {ts.Type} type */
  shape(name, type) {
    const node = /** @type {ts.Declaration} */ (declarationOf(type));
    const kind = kindOf(name, type, node);
    const symbols = this.checker.getPropertiesOfType(type).filter(({ name }) => !name.startsWith("__@"));
    if (kind === "builtin") return { kind, members: symbols.map(({ name }) => ({ name, types: ["any"] })) };

    const path = name.replace("typeof ", "");
    const value = runtime.lookUp(path);
    const owner = kind === "class" ? value?.prototype : value;
    const [code, actual] = kind === "options" ? receiver(path) : ["", runtime.ownNames(value)];
    const names = new Set(kind === "class" ? runtime.instanceNames(value) : actual);
    const index = type.getStringIndexType();
    const built = runtime.constructorCode(value);
    return {
      kind,
      members: symbols.map((symbol) => ({
        ...this.slot(symbol, code),
        ...runtime.traits(owner, symbol.name),
      })),
      undeclared: [...names].filter((member) => !symbols.some((symbol) => symbol.name === member)),
      open: Boolean(index || (kind === "options" && !symbols.length)) || undefined,
      index: index && { name: "", types: this.typeOf(index) },
      calls: type.getCallSignatures().map((signature) => this.call(signature, runtime.codeOf(value))),
      constructs: type.getConstructSignatures().map((signature) => this.call(signature, built)),
      abstract: (kind === "class" && isAbstract(node, value)) || undefined,
      newable: (kind === "function" && Boolean(value?.prototype)) || undefined,
      factory: kind === "static" ? factoryAdvice(node) : undefined,
    };
  }

  /** @param {ts.Signature} signature @param {string} code */
  call(signature, code) {
    const returns = this.typeOf(signature.getReturnType());
    const doc = signature.declaration && ts.getJSDocReturnTag(signature.declaration)?.comment;
    const parameters = signature.parameters.map((parameter) => this.slot(parameter, code));
    for (const { name, types } of parameters) {
      for (const key of runtime.keysRead(code, name)) this.keysRead.push([String(types), key]);
    }
    return {
      parameters,
      result: {
        name: "result",
        types: returns[0] === "void" && /\breturn [^;]/.test(code) ? ["any"] : returns,
        doc: returns.includes("number") ? ts.getTextOfJSDocComment(doc) : undefined,
      },
      text: this.checker.signatureToString(signature, undefined, ts.TypeFormatFlags.NoTruncation),
    };
  }

  /**
   * @param {ts.Symbol} symbol
   * @param {string} code The function that receives it, if it is a parameter or an option.
   */
  slot(symbol, code) {
    const node = symbol.valueDeclaration;
    const types = this.typeOf(this.checker.getTypeOfSymbol(symbol));
    return {
      name: symbol.name,
      types,
      // The documentation is read for units and ranges, so only numbers need it.
      doc: node && types.includes("number") ? docOf(node, symbol.name) : undefined,
      required: isRequired(symbol, code) || undefined,
      rest: (node && ts.isParameter(node) && Boolean(node.dotDotDotToken)) || undefined,
      fallback: runtime.defaultUrl(code, symbol.name),
      bounds: runtime.checkedBounds(code, symbol.name),
    };
  }
}

/**
 * Whether an argument or option is required. The typings err both ways, so Cesium's code is read too.
 * @param {ts.Symbol} symbol @param {string} code
 */
function isRequired({ name, flags, valueDeclaration: node }, code) {
  if (node && ts.isParameter(node) && name !== "options") {
    const isOptional = node.questionToken || node.dotDotDotToken;
    return !isOptional && code.includes(name) && !runtime.doesWithout(code, name);
  }
  const isOptional = node && ts.isParameter(node) ? node.questionToken : flags & ts.SymbolFlags.Optional;
  return runtime.insistsOn(code, name) && (!isOptional || code.includes(`", options.${name})`));
}

/** @param {string} name @param {ts.Type} type @param {ts.Declaration} node */
function kindOf(name, type, node) {
  const file = node.getSourceFile().fileName;
  if (file.startsWith("/lib.")) return "builtin";
  if (name.startsWith("typeof ")) return "static";
  if (type.getCallSignatures().length) return "function";
  if (file === "/sandbox.d.ts") return ["Console", "Performance"].includes(name) ? "class" : "page";
  return file === "/cesium.d.ts" && !ts.isTypeLiteralNode(node) ? "class" : "options";
}

/**
 * The code that receives an option bag, and the keys that a graphic hands on to its `merge`.
 * @param {string} path
 * @returns {[string, string[]]}
 */
function receiver(path) {
  const [, owner, bag] = path.match(/^(.*)\.(\w+)$/) ?? [];
  const value = owner && runtime.lookUp(owner);
  if (!/^([a-z]|ConstructorOptions)/.test(bag ?? "")) return ["", []];
  return [
    runtime.constructorCode(value),
    runtime.keysRead(runtime.codeOf(value?.prototype?.merge), "source"),
  ];
}

/**
 * Whether a class is abstract. Cesium writes its interfaces as classes whose members only throw.
 * @param {ts.Declaration} node @param {any} type
 */
function isAbstract(node, type) {
  const members = Object.values(Object.getOwnPropertyDescriptors(type?.prototype ?? {}));
  const throws = members.some(({ value, get }) =>
    /throwInstantiationError|should not be instantiated/.test(value ?? get),
  );
  // DeveloperError matches only because it defines what the others throw with.
  return ts.isInterfaceDeclaration(node) || (throws && !type.throwInstantiationError);
}

/**
 * What the documentation says to call in place of a constructor that is not for direct use.
 * @param {ts.Node} node
 */
function factoryAdvice(node) {
  const text = comment(node).replace(/\{@link (.*?)\}/g, "$1");
  return text.match(/(?:To construct .*?, call|not instantiated directly, use) (.*?)\.(?:\s|<|$)/)?.[1];
}

/** A member's own comment, or else what the nearest comment above says of this parameter or option. */
function docOf(/** @type {ts.Node} */ node, /** @type {string} */ name) {
  if (ts.isFunctionLike(node) && !ts.isAccessor(node)) return "";
  const own = comment(node).split(/(?<!\{)@\w/)[0];
  if (own || /^[A-Z]/.test(name) || !pathOf(node.parent)) return own;
  const tag = new RegExp(
    `@(?:param|property) \\[?(?:\\w+\\.)*${name}\\b(?!\\.)[^@]*? - ((?:[^@]|(?<=\\{)@)*)`,
  );
  for (let outer = node.parent; !ts.isSourceFile(outer); outer = outer.parent) {
    const found = comment(outer).match(tag);
    if (found) return found[1];
  }
  return "";
}

/** @param {ts.Node} node */
function comment(node) {
  const leading = node.getSourceFile().text.slice(node.pos, node.getStart());
  return leading
    .replace(/\/\*\*|\*\/|^\s*\*(?!\/)/gm, "")
    .replace(/\s+/g, " ")
    .trim();
}
