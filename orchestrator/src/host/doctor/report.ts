import { arch, cpus, homedir, release, totalmem, type } from "node:os";
import manifest from "../../../package.json" with { type: "json" };
import { VARIABLE_NAMES } from "../../base/settings/settings.ts";
import { isRoot } from "../programs/command.ts";
import { gigabytes } from "../setup/resources.ts";
import type { Diagnosis } from "./doctor.ts";

/** Text for a bug report. It holds no log, and of the settings only the names, because a value can be a secret. */
export function reportOf({ checks }: Diagnosis, env: NodeJS.ProcessEnv): string {
  const lines = [
    `Deskhand ${manifest.version}, on Node ${process.versions.node}`,
    `${type()} ${release()} on ${arch()}, with ${cpus().length} CPUs and ${gigabytes(totalmem() / 2 ** 20)}`,
    `Run as ${isRoot() ? "root" : "an ordinary user"}`,
    `Settings that are set: ${VARIABLE_NAMES.filter((name) => env[name]).join(", ") || "none"}`,
    "",
    ...checks.map(({ ok, name, detail }) => `${ok ? "ok  " : "FAIL"}  ${name}: ${detail}`),
  ];
  // An engine's address can hold a password.
  return `${lines.join("\n")}\n`.replace(/:\/\/\S*@/g, "://").replaceAll(`${homedir()}/`, "~/");
}
