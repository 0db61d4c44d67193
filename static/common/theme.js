// A classic script, loaded in <head>, so that a stored theme applies before the first paint.
(() => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");

  function apply() {
    root.dataset.theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
  }

  apply();
  system.addEventListener("change", apply);
  addEventListener("storage", apply);
  addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.matches(".theme-switch"))) return;
    localStorage.setItem("theme", root.dataset.theme === "dark" ? "light" : "dark");
    apply();
  });
})();
