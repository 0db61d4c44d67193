// The messages between the frame (the host) and an interpreter (the guest). Both sides load this module.
//
// They share a tape of numbers, since writing and parsing JSON would take most of a crossing's time.
// Slot 0 says where the current message starts, so that messages can nest. A message is a code, a number,
// a count, and that many values; a value is a tag and a payload. Strings travel beside the tape, in order.

export const TAPE_SLOTS = 2 ** 22;
export const HEADER_SLOTS = 3;

// Requests that both sides answer. The number is the id of an object on the answering side.
export const GET = 0;
export const SET = 1;
export const CALL = 2;
export const HAS = 3;
export const HAS_OWN = 4;
export const KEYS = 5;
export const DELETE = 6;
export const RELEASE = 7;
// Requests that only the host answers.
export const CONSTRUCT = 8;
export const PROTOTYPE = 9;
export const IS_SCRIPTS_FIELD = 10;
export const DEFINE_NAME = 11;
// Requests that only the guest answers.
export const START = 12;
export const SETTLE = 13;
export const WATCH = 14;

// Replies.
/** After a GET, the number says how long the value may be remembered. */
export const RETURNED = 0;
/** The number is the script's line, or 0. */
export const THREW = 1;
/** The result is the argument with this number, of which the host had a copy. */
export const RETURNED_ARGUMENT = 2;
/** The host object has no such member: the guest's own prototypes decide. */
export const INHERITED = 3;

export const FOR_OBJECT = 1;
export const FOR_CLASS = 2;

// Tags, with their payloads.
export const UNDEFINED = 0;
export const NULL = 1;
export const BOOLEAN = 2;
export const NUMBER = 3;
export const STRING = 4;
/** The index of a property name that was sent once before. */
export const NAME = 5;
/** An id. From the host, two more slots follow: the kind and the class's id. */
export const HOST = 6;
/** An id. From the guest, one more slot follows: the kind. */
export const GUEST = 7;
/** How many values follow. */
export const LIST = 8;
/** How many pairs of key and value follow. */
export const RECORD = 9;
/** Milliseconds. */
export const DATE = 10;
/** Takes two strings: its class, and its items with commas between. */
export const TYPED = 11;
/** The host's id or the script's line. Takes two strings, name and message; from the host, a prototype follows. */
export const ERROR = 12;
/** An index into BUILT_INS. */
export const BUILT_IN = 13;
/** Takes a string. */
export const BIGINT = 14;

// Kinds of object.
export const OBJECT = 0;
export const FUNCTION = 1;
export const ARRAY = 2;
export const PROMISE = 3;

export const ITERATOR_KEY = "@@iterator";
export const MAX_NAMES = 4096;
export const SCRIPT_NAME = "script.js";

/** Classes that exist on both sides, and that Cesium accepts as the type of a property. @type {unknown[]} */
export const BUILT_INS = [Number, String, Boolean];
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

/**
 * The script's innermost line in a QuickJS stack trace, or 0.
 * @param {unknown} stack
 */
export function lineIn(stack) {
  return Number(/script\.js:(\d+)/.exec(String(stack))?.[1] ?? 0);
}
