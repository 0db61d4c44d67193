// The messages between the frame (the host) and an interpreter (the guest). Both sides load this module.
//
// A request is [operation, ...operands]. A reply is [RETURNED, value] or [THREW, value, line].
// Strings, booleans, null and finite numbers are themselves; a JSON object is a copied plain object;
// any other value is [tag, ...details].

export const RETURNED = 0;
export const THREW = 1;

// Operations that both sides answer.
export const GET = 0;
export const SET = 1;
export const CALL = 2;
export const HAS = 3;
export const KEYS = 4;
export const DELETE = 5;
export const RELEASE = 6;
// Operations that only the host answers.
export const CONSTRUCT = 7;
export const PROTOTYPE = 8;
export const IS_SCRIPTS_FIELD = 9;
// Operations that only the guest answers.
export const START = 10;
export const SETTLE = 11;
export const WATCH = 12;

// Tags.
export const UNDEFINED = 0;
/** [tag, text]: NaN or an infinity. */
export const NUMBER = 1;
export const BIGINT = 2;
/** [tag, id, kind, class id]: an object that lives in the host. */
export const HOST = 3;
/** [tag, id, kind]: an object that lives in the guest. */
export const GUEST = 4;
/** [tag, ...items] */
export const LIST = 5;
/** [tag, class name, comma-separated items] */
export const TYPED = 6;
export const DATE = 7;
/** [tag, name, message, host id or line, class] */
export const ERROR = 8;
/** [tag, name]: a global such as Number, which each side has its own of. */
export const BUILT_IN = 9;
/** [tag, index]: the caller's own argument, of which the host had a copy. */
export const ARGUMENT = 10;
/** The host object has no such member of its own: the guest's prototypes decide. */
export const INHERITED = 11;

// Kinds of object.
export const OBJECT = 0;
export const FUNCTION = 1;
export const ARRAY = 2;
export const PROMISE = 3;

// How long the guest may remember the answer to a GET.
export const FOR_OBJECT = 1;
export const FOR_CLASS = 2;

export const ITERATOR_KEY = "@@iterator";
export const SCRIPT_NAME = "script.js";

/** @type {Record<string, any>} */
export const TYPED_ARRAYS = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
};
/** @type {Record<string, any>} */
export const BUILT_INS = { Number, String, Boolean };

/**
 * Any value but an object or a function, as it is sent.
 * @param {unknown} value
 */
export function encodePrimitive(value) {
  switch (typeof value) {
    case "number":
      return value - value === 0 ? value : [NUMBER, String(value)];
    case "bigint":
      return [BIGINT, String(value)];
    case "undefined":
    case "symbol":
      return [UNDEFINED];
    default:
      return value;
  }
}

/**
 * The values that mean the same on both sides.
 * @param {any[]} wire
 */
export function decodeShared([tag, detail]) {
  switch (tag) {
    case NUMBER:
      return Number(detail);
    case BIGINT:
      return BigInt(detail);
    case DATE:
      return new Date(detail ?? NaN);
    case BUILT_IN:
      return Object.hasOwn(BUILT_INS, detail) ? BUILT_INS[detail] : undefined;
    default:
      return undefined;
  }
}

/**
 * The script's innermost line in a QuickJS stack trace.
 * @param {unknown} stack
 */
export function lineIn(stack) {
  const match = /script\.js:(\d+)/.exec(String(stack));
  return match ? Number(match[1]) : null;
}
