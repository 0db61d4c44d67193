// Every class, function and option bag that a script can reach, as data for codegen/script/catalogue.py.
import ts from "typescript";
import { createProgram, declarationOf, describe, pathOf } from "../../../codegen/script/program.js";
import { refine } from "./refinements.js";
import * as runtime from "./runtime.js";

/** @param {ts.SourceFile[]} files */
export function catalogue(files) {
  const checker = createProgram(files).getTypeChecker();
  /** @type {Map<string, ts.Type>} */
  const named = new Map();
  /** By type, the keys that any function reads from a parameter of it. @type {Map<string, string[]>} */
  const keysRead = new Map();
  /** @param {ts.Type} type */
  const typeOf = (type) => describe(checker, type, (name, shape) => named.has(name) || named.set(name, shape));

  /** @param {ts.Symbol} symbol @param {string} code The function that receives it, if it is a parameter or an option. */
  function slot(symbol, code) {
    const node = symbol.valueDeclaration;
    const isParameter = node && ts.isParameter(node);
    const optional = isParameter ? checker.isOptionalParameter(node) : symbol.flags & ts.SymbolFlags.Optional;
    const types = typeOf(checker.getTypeOfSymbol(symbol));
    const bounds = runtime.checkedBounds(code, symbol.name);
    // An optional option that is checked for under its own name is one that the typings have wrong.
    const required =
      isParameter && symbol.name !== "options"
        ? !optional && !node.dotDotDotToken && code.includes(symbol.name) && !runtime.doesWithout(code, symbol.name)
        : runtime.insistsOn(code, symbol.name) && (!optional || code.includes(`", options.${symbol.name})`));
    return {
      name: symbol.name,
      types,
      // For units and ranges, so only numbers need it.
      doc: node && types.includes("number") ? docOf(node, symbol.name) : undefined,
      required: required || undefined,
      rest: (isParameter && Boolean(node.dotDotDotToken)) || undefined,
      fallback: code.match(new RegExp(`options\\.${symbol.name} \\?\\?\\s*"(https?:.*?)"`))?.[1],
      bounds: Object.keys(bounds).length ? bounds : undefined,
    };
  }

  /** @param {ts.Signature} signature @param {string} code */
  function call(signature, code) {
    const returns = typeOf(signature.getReturnType());
    const doc = signature.declaration && ts.getJSDocReturnTag(signature.declaration)?.comment;
    const parameters = signature.parameters.map((parameter) => slot(parameter, code));
    for (const { name, types } of parameters.filter(({ types }) => types.length === 1)) {
      keysRead.set(String(types), [...(keysRead.get(String(types)) ?? []), ...runtime.keysRead(code, name)]);
    }
    return {
      parameters,
      result: {
        name: "result",
        types: returns[0] === "void" && /\breturn [^;]/.test(code) ? ["any"] : returns,
        doc: returns.includes("number") ? ts.getTextOfJSDocComment(doc) : undefined,
      },
      text: checker.signatureToString(signature, undefined, ts.TypeFormatFlags.NoTruncation),
    };
  }

  /** @param {string} name @param {ts.Type} type */
  function shape(name, type) {
    const node = /** @type {ts.Declaration} */ (declarationOf(type));
    const kind = kindOf(name, type, node);
    const properties = checker.getPropertiesOfType(type).filter((member) => !member.name.startsWith("__@"));
    if (kind === "builtin") return { kind, members: properties.map(({ name }) => ({ name, types: ["any"] })) };

    const path = name.replace("typeof ", "");
    const value = runtime.lookUp(path);
    const owner = kind === "class" ? value?.prototype : value;
    const [code, read] = kind === "options" ? receiver(path) : ["", []];
    const index = type.getStringIndexType();
    const declared = new Set(properties.map((member) => member.name));
    const actual = kind === "class" ? runtime.instanceNames(value) : kind === "static" ? runtime.ownNames(value) : read;
    return {
      kind,
      members: properties.map((member) => {
        const found = runtime.descriptor(owner, member.name);
        const isConstant = kind === "static" && typeof found?.value === "object" && Object.isFrozen(found.value);
        const frozen = (isConstant && name !== "typeof Cesium") || undefined;
        const literal = kind === "static" && typeof found?.value === "string" ? found.value : undefined;
        return { ...slot(member, code), readonly: (found?.get && !found.set) || undefined, literal, frozen };
      }),
      undeclared: [...new Set(actual)].filter((member) => !declared.has(member)),
      open: Boolean(index || (kind === "options" && !properties.length)) || undefined,
      index: index && { name: "", types: typeOf(index) },
      calls: type.getCallSignatures().map((signature) => call(signature, runtime.codeOf(value))),
      constructs: type.getConstructSignatures().map((signature) => call(signature, runtime.constructorCode(value))),
      abstract: (kind === "class" && isAbstract(node, value)) || undefined,
      newable: (kind === "function" && Boolean(value?.prototype)) || undefined,
      factory: kind === "static" ? factoryAdvice(node) : undefined,
    };
  }

  const globals = checker
    .getSymbolsInScope(files[0], ts.SymbolFlags.Variable | ts.SymbolFlags.Function)
    .map((symbol) => ({ name: symbol.name, types: typeOf(checker.getTypeOfSymbol(symbol)) }));
  for (const name of ["Array", "Promise", "String", "Number", "Boolean", "Object", "Function"]) {
    const symbol = /** @type {ts.Symbol} */ (checker.resolveName(name, undefined, ts.SymbolFlags.Type, false));
    named.set(name, checker.getDeclaredTypeOfSymbol(symbol));
  }
  /** @type {import("./refinements.js").Shapes} */
  const shapes = { globalThis: { kind: "builtin", members: globals } };
  // Describing one shape names more, and a Map's iterator visits what is added.
  for (const [name, type] of named) shapes[name] = shape(name, type);
  for (const [name, keys] of keysRead) if (shapes[name]?.kind === "options") shapes[name].undeclared.push(...keys);
  refine(shapes);
  return shapes;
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
  return [runtime.constructorCode(value), runtime.keysRead(runtime.codeOf(value?.prototype?.merge), "source")];
}

/** Cesium's interfaces are classes whose members only throw. @param {ts.Declaration} node @param {any} type */
function isAbstract(node, type) {
  const members = Object.values(Object.getOwnPropertyDescriptors(type?.prototype ?? {}));
  const throws = members.some(({ value, get }) => /throwInstantiationError|should not be instantiated/.test(value ?? get));
  return ts.isInterfaceDeclaration(node) || throws;
}

/** What the documentation says to call in place of a constructor that is not for direct use. @param {ts.Node} node */
function factoryAdvice(node) {
  const text = comment(node).replace(/\{@link (.*?)\}/g, "$1");
  return text.match(/(?:To construct .*?, call|not instantiated directly, use) (.*?)\.(?:\s|<|$)/)?.[1];
}

/** A member's own comment, or else what the nearest comment above says of this parameter or option. */
function docOf(/** @type {ts.Node} */ node, /** @type {string} */ name) {
  if (ts.isFunctionLike(node) && !ts.isAccessor(node)) return "";
  const own = comment(node).split(/(?<!\{)@\w/)[0];
  if (own || /^[A-Z]/.test(name) || !pathOf(node.parent)) return own;
  const tag = new RegExp(`@(?:param|property) \\[?(?:\\w+\\.)*${name}\\b(?!\\.)[^@]*? - ((?:[^@]|(?<=\\{)@)*)`);
  for (let outer = node.parent; !ts.isSourceFile(outer); outer = outer.parent) {
    const found = comment(outer).match(tag);
    if (found) return found[1];
  }
  return "";
}

/** @param {ts.Node} node */
function comment(node) {
  const leading = node.getSourceFile().text.slice(node.pos, node.getStart());
  return leading.replace(/\/\*\*|\*\/|^\s*\*(?!\/)/gm, "").replace(/\s+/g, " ").trim();
}
