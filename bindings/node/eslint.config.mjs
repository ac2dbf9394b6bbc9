import js from "@eslint/js";
import typescript from "typescript-eslint";

const names = ["AbortController", "Buffer", "console", "performance", "process", "URL"];
const globals = Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  { ...js.configs.recommended, files: ["**/*.mjs"], languageOptions: { globals } },
  ...typescript.configs.strictTypeChecked.map((config) => ({ ...config, files: ["src/*.?ts"] })),
  { files: ["src/*.?ts"], languageOptions: { parserOptions: { projectService: true } } },
];
