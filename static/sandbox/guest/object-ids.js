// Runs in the interpreter: the tables that keep objects' identity across the bridge.

const FIRST_SWEEP = 2000;

/** Its constructor returns the given object, so a subclass's private fields are added to that object. */
class Adopter {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

/** Puts a private field on any object, even a proxy. In QuickJS that is much quicker than a WeakMap. */
class HostId extends Adopter {
  #id;

  /**
   * @param {object} object
   * @param {number} id
   */
  constructor(object, id) {
    super(object);
    this.#id = id;
  }

  /** @param {object} object */
  static of(object) {
    return #id in object ? object.#id : 0;
  }
}

/** The id of the host object that an object stands for, or 0. */
export const hostId = HostId.of;

/** The proxy for each host object, by id. @type {(WeakRef<object> | undefined)[]} */
export const imported = [undefined];
let importedCount = 0;
let nextSweep = FIRST_SWEEP;
export let sweepIsDue = false;

/**
 * @param {number} id
 * @param {object} standIn
 */
export function adopt(id, standIn) {
  new HostId(standIn, id);
  imported[id] = new WeakRef(standIn);
  sweepIsDue = ++importedCount >= nextSweep;
  return standIn;
}

/** The ids of the host objects that the script has dropped. */
export function sweep() {
  sweepIsDue = false;
  const dropped = [];
  importedCount = 0;
  for (let id = 1; id < imported.length; id++) {
    const reference = imported[id];
    if (reference === undefined) continue;
    if (reference.deref() !== undefined) importedCount++;
    else {
      dropped.push(id);
      imported[id] = undefined;
    }
  }
  nextSweep = FIRST_SWEEP + 2 * importedCount;
  return dropped;
}

/** The script's objects that the host refers to. @type {Map<number, any>} */
export const exported = new Map();
/** @type {WeakMap<object, number>} */
export const exportIds = new WeakMap();
let lastExportId = 0;

/** @param {object} object */
export function exportId(object) {
  let id = exportIds.get(object);
  if (id === undefined) exportIds.set(object, (id = ++lastExportId));
  exported.set(id, object);
  return id;
}
