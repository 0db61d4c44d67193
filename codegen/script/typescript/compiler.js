// What TypeScript can tell about a script, for embedded V8. It reads the script and never runs it.
import ts from "typescript";
import { SCRIPT, createProgram, describe, parse } from "./program.js";

const OPENING = "async function $script() {";

/** @type {ts.SourceFile[]} */
let declarations = [];
/** @type {ts.Program | undefined} */
let program;

/** @param {Record<string, string>} files */
function loadDeclarations(files) {
  declarations = Object.entries(files).map(([name, text]) => parse(name, text));
}

/** @param {string} code Known to parse as a function body, so it cannot close the wrapper. */
function readScript(code) {
  const file = parse(SCRIPT, `${OPENING}${code}\n}`);
  program = createProgram([...declarations, file], program);
  const diagnostics = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
  return {
    diagnostics: diagnostics.map(({ code, start = 0, length = 0, messageText }) => ({
      code,
      start: start - OPENING.length,
      end: start - OPENING.length + length,
      message: typeof messageText === "string" ? messageText : messageText.messageText,
    })),
    types: expressionTypes(file, program.getTypeChecker()),
  };
}

/** Start, end and type of each name, member and call whose type is known. */
function expressionTypes(/** @type {ts.SourceFile} */ file, /** @type {ts.TypeChecker} */ checker) {
  /** @type {[number, number, import("./program.js").Type[]][]} */
  const found = [];
  /** @param {ts.Node} node */
  function visit(node) {
    const isMemberName = ts.isPropertyAccessExpression(node.parent) && node.parent.name === node;
    const isKey = ts.isPropertyAssignment(node.parent) && node.parent.name === node;
    const isUse =
      ts.isPropertyAccessExpression(node) ||
      ts.isElementAccessExpression(node) ||
      ts.isCallOrNewExpression(node);
    if (ts.isIdentifier(node) ? !isMemberName && !isKey : isUse) {
      const type = describe(checker, checker.getTypeAtLocation(node));
      if (type[0] !== "any") found.push([node.getStart() - OPENING.length, node.end - OPENING.length, type]);
    }
    ts.forEachChild(node, visit);
  }
  ts.forEachChild(file, visit);
  return found;
}

/** @param {string} text */
function isDate(text) {
  return !Number.isNaN(Date.parse(text));
}

Object.assign(globalThis, { loadDeclarations, readScript, isDate });
