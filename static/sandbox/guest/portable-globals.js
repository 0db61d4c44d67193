// The `geo` and `Date` that a script finds. They are built here for the interpreter and for exported pages alike.

/** The language calls these members of any object that has them, when it awaits or serialises the object. */
const NOT_FUNCTIONS = ["then", "toJSON"];

/**
 * Forwards any function name, since the server's registry decides which ones exist.
 * @param {(name: string, args: unknown[]) => Promise<unknown>} ask
 */
export function geoObject(ask) {
  /** @type {ProxyHandler<object>} */
  const anyFunction = {
    get: (target, name) =>
      typeof name === "symbol" || NOT_FUNCTIONS.includes(name) || name in target
        ? Reflect.get(target, name)
        : (/** @type {unknown[]} */ ...args) => ask(name, args),
  };
  return new Proxy({}, anyFunction);
}

/**
 * A `Date` class that takes the present from `now`.
 * @param {() => number} now
 */
export function dateClass(now) {
  return new Proxy(Date, {
    construct: (type, args, subclass) => Reflect.construct(type, args.length ? args : [now()], subclass),
    apply: (type) => String(new type(now())),
    get: (type, key) => (key === "now" ? now : Reflect.get(type, key)),
  });
}
