import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { fetch: "readonly" } },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
];
