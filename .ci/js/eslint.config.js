import js from "@eslint/js";

// The page's scripts share one scope. The type checker knows that, and so it is what finds undefined names.
export default [
  js.configs.recommended,
  {
    files: ["harness/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
  { files: ["integrations/js/{src,page}/*.js"], rules: { "no-undef": "off" } },
  {
    files: ["integrations/js/tests/*.js"],
    languageOptions: { globals: Object.fromEntries(["console", "performance", "process", "TextEncoder", "URL"].map((name) => [name, "readonly"])) },
  },
];
