import { join } from "node:path";

// This file runs from `orchestrator/src` in tests and from `orchestrator/dist` when built: the same depth.
const root = join(import.meta.dirname, "..", "..");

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
