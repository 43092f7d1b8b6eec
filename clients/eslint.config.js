import js from "@eslint/js";
import typescript from "typescript-eslint";

const GLOBALS = ["AbortController", "AbortSignal", "File", "TextEncoder", "URL", "fetch", "setTimeout"];

export default [
  js.configs.recommended,
  ...typescript.configs.recommended,
  {
    languageOptions: { globals: Object.fromEntries(GLOBALS.map((name) => [name, "readonly"])) },
    rules: {
      eqeqeq: "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names and messages come from users' files. Add them as text.",
        })),
      ],
    },
  },
];
