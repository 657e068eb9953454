import { SETUP_PATH, STARTUP_PATH } from "@deskhand/protocol";

/** A project's scripts: where each is on `helix-specs`, and the column and YAML key of what stands in for it. */
export const STARTUP = { name: "startup", path: STARTUP_PATH, fallback: "yamlStartup", key: "startup.script" } as const;
export const SETUP = { name: "setup", path: SETUP_PATH, fallback: "yamlSetup", key: "startup.setup" } as const;

export const SCRIPT_KINDS = [STARTUP, SETUP];
export type ScriptKind = (typeof SCRIPT_KINDS)[number];
