import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["service/page/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["service/src/hosts/**/*.js"], languageOptions: { globals: { ...globals.node, HOOK: "readonly", SERVER: "readonly" } } },
  { files: ["tests/browser/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
