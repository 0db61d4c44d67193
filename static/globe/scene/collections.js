// Helpers for Cesium's collections, which are not iterable, and for long lists.

/**
 * @param {{ length: number, get(index: number): any }} collection
 * @returns {any[]}
 */
export function membersOf(collection) {
  return Array.from({ length: collection.length }, (_, i) => collection.get(i));
}

/**
 * About `count` evenly spaced items, including the first and the last.
 * @template T
 * @param {T[]} items
 */
export function sample(items, count = 5000) {
  const step = Math.ceil(items.length / count);
  return items.filter((_, i) => i % step === 0 || i === items.length - 1);
}
