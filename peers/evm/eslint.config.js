import js from "@eslint/js";

const names = ["Buffer", "console", "process", "structuredClone"];
const globals = Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [js.configs.recommended, { languageOptions: { globals } }];
