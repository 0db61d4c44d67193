// The page that the `render` command drives: a globe and nothing else.
import { Globe } from "./globe.js";

Object.assign(document.body.style, { margin: "0", height: "100vh" });
const globe = new Globe(document.body, {
  frameUrl: "/frame/",
  async geo(_layer, name, args) {
    const { answer, error } = await Reflect.get(window, "answerGeo")(name, JSON.stringify(args));
    if (error) throw new Error(error);
    return JSON.parse(answer);
  },
});
/** @type {{ type: string }[]} */
const events = [];
for (const type of ["layer-error", "console", "rebuilt", "view"]) {
  globe.addEventListener(type, (event) =>
    events.push({ type, .../** @type {CustomEvent} */ (event).detail }),
  );
}
Object.assign(window, { globe, events });
