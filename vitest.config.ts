import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{protocol,orchestrator,desktop-image,web,scripts,bench,e2e}/**/*.test.{ts,tsx}"],
    exclude: ["**/node_modules/**", "**/dist/**", "web/.next/**", "web/out/**"],
    globalSetup: "orchestrator/src/host/postgres/testing/global-setup.ts",
    // Most tests wait for other processes, so the default of one less than the cores leaves a small machine idle.
    maxWorkers: "100%",
    // These only bound a hang. Tests use real git and Postgres, often on a busy machine.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    teardownTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
