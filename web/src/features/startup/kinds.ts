import { SETUP_PATH, STARTUP_PATH, setupApi, startupApi } from "@deskhand/protocol";
import { keys } from "../../data/index.ts";

/** The two scripts on `helix-specs`, which are edited alike. */
export const scriptKinds = {
  startup: {
    title: "Startup script",
    runs: "Runs in the primary checkout, in the desktop's terminal, at every start of a sandbox.",
    example: "#!/bin/bash\nset -e\nnpm install\nnpm run dev &",
    path: STARTUP_PATH,
    routes: startupApi,
  },
  setup: {
    title: "Setup script",
    runs: "Runs in the primary checkout of a clean sandbox, to build the environment.",
    example: "# For example:\nset -e\nnpm ci",
    path: SETUP_PATH,
    routes: setupApi,
  },
};
export type ScriptKind = keyof typeof scriptKinds;

/** A change of either is announced under one topic. */
export const scriptKey = (projectId: string, kind: ScriptKind) => [...keys.startup(projectId), kind] as const;
