import { basename, join } from "node:path";

// This file runs from `orchestrator/src/base` in tests, and from `orchestrator/dist` when built.
const root = join(import.meta.dirname, basename(import.meta.dirname) === "dist" ? "../.." : "../../..");

/** The files that ship beside the code. */
export const assets = {
  root,
  migrations: join(root, "migrations"),
  pages: join(root, "web", "out"),
  prompts: join(root, "orchestrator", "prompts"),
  recipe: join(root, "desktop-image", "recipe"),
  desk: join(root, "desktop-image", "dist"),
  example: join(root, ".helix-example"),
};
