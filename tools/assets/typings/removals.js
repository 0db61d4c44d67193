// What Cesium's change log says of each name that it removed, renamed or deprecated.

const WITHDRAWN = /\b(removed|renamed|replaced|deprecated|no longer)\b/i;
const ADVICE = /\b(use|instead|in favou?r of|replaced (with|by)|renamed to)\b/i;
const MAX_LENGTH = 360;

/**
 * Names as the log spells them ("Globe.terrainExaggeration", "defaultValue") and its words on each.
 * @param {string} changes
 * @returns {Record<string, string>}
 */
export function removals(changes) {
  /** @type {Map<string, string>} */
  const notes = new Map();
  let version = "";
  for (const line of changes.split("\n")) {
    version = line.match(/^#{2,3} (\d[\d.]*|b\d+)/)?.[1] ?? version;
    if (!WITHDRAWN.test(line) || /^\s*- (Fixed|Added)\b/.test(line)) continue;
    const text = line
      .replace(/^\s*- |\(?\[#\d+\]\([^)]*\)\)?|For example:/g, "")
      .replace(/\[([^\]]*)\]\([^)]*\)/g, "$1")
      .trim();
    for (const name of withdrawnNames(text)) {
      // The log runs newest first, but often only the earlier deprecation says what to use.
      const known = notes.get(name);
      if (!known || (!ADVICE.test(known) && ADVICE.test(text)))
        notes.set(name, `${version}: ${shorten(text)}`);
    }
  }
  return Object.fromEntries(notes);
}

/** The names before the advice. A bare member also counts under each class named with it. */
function withdrawnNames(/** @type {string} */ text) {
  const advice = text.slice(1).search(ADVICE);
  const subject = advice < 0 ? text : text.slice(0, advice + 1);
  const names = [...subject.matchAll(/`([\w.#]+)(?:\(\))?`/g)].map(([, name]) =>
    name.replace(/\.prototype\.|#/, ".").replace(/^(Cesium|options)?\./, ""),
  );
  const classes = names.filter((name) => /^[A-Z]\w+$/.test(name));
  const members = names.filter((name) => /^[a-z]\w+$/.test(name));
  return [...names, ...classes.flatMap((owner) => members.map((member) => `${owner}.${member}`))];
}

/** Keeps the end of a long entry, where the advice is. */
function shorten(/** @type {string} */ text) {
  return text.length <= MAX_LENGTH ? text : `...${text.slice(-MAX_LENGTH).replace(/^\S*/, "")}`;
}
