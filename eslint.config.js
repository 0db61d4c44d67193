import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv", ".data", "dist", "static/vendor", "codegen/vendor"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "prefer-const": "error", "no-var": "error" } },
  { files: ["static/**", "tests/**", "benchmarks/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["static/globe/**", "static/sandbox/**"],
    languageOptions: { globals: { Cesium: "readonly", libraries: "readonly" } },
  },
  { files: ["tools/**"], languageOptions: { globals: globals.node } },
];
