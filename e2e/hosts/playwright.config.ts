import { defineConfig } from "@playwright/test";

export default defineConfig({
  testMatch: "*.trial.ts",
  outputDir: "../../test-results/hosts",
  reporter: "list",
  workers: 1,
  forbidOnly: true,
  // These only bound a hang: a trial builds the whole desktop image.
  timeout: 90 * 60_000,
  expect: { timeout: 5 * 60_000 },
});
