import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quietly, root } from "./run.js";

/** @typedef {{ packages: Record<string, { version?: string, optional?: boolean, devOptional?: boolean }> }} Lockfile */

/**
 * Optional packages are mostly for other platforms, so only those that are there have to match.
 * @param {Lockfile} wanted
 * @param {Lockfile} installed
 * @returns {boolean}
 */
export function isUpToDate(wanted, installed) {
  return Object.entries(wanted.packages).every(([path, { version, optional, devOptional }]) => {
    const present = installed.packages[path];
    return present ? present.version === version : !path.includes("node_modules/") || optional || devOptional;
  });
}

/** npm's own record of what it installed. It is written last, so an interrupted install has none. */
const RECORD = join(root, "node_modules", ".package-lock.json");

export function isInstalled() {
  return existsSync(RECORD) && isUpToDate(readLockfile(join(root, "package-lock.json")), readLockfile(RECORD));
}

/**
 * Makes node_modules match the lockfile.
 * @param {import("../orchestrator/src/host/progress/steps.js").StepReport} report
 */
export async function install(report) {
  if (isInstalled()) return;
  // `npm ci` starts by deleting node_modules, so it is only for when there is nothing to keep.
  const verb = existsSync(RECORD) ? ["install", "--no-save"] : ["ci"];
  // No package needs its install script: they compile optional speed-ups, after fetching Node's headers.
  const options = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  await quietly(report, "Installing npm packages", ["npm", ...verb, ...options]);
}

/**
 * @param {string} path
 * @returns {Lockfile}
 */
function readLockfile(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}
