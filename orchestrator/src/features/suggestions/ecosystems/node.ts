import type { Findings, Step } from "../reading/findings.ts";
import type { Folder } from "../reading/tree.ts";
import { at, keysOf, listOf, textOf, textsOf } from "../reading/values.ts";
import { serverOf } from "./node-servers.ts";

const MAX_PATTERNS = 500;
const LOCKFILES = [
  ["pnpm-lock.yaml", "pnpm"],
  ["yarn.lock", "yarn"],
  ["npm-shrinkwrap.json", "npm"],
  ["package-lock.json", "npm"],
] as const;
type Manager = (typeof LOCKFILES)[number][1];

/** The build is first, since the others may use what it makes. */
const CHECK_SCRIPTS = ["build", "typecheck", "type-check", "lint", "test"];
/** Neither what `npm init` writes, nor one that never ends. */
const isRunnable = (script: string) => script.trim() !== "" && !/no test specified|--watch(All)?(\s|$)/.test(script);

/** `yarn` is the range of the one Yarn that sandboxes get, if they get any. */
export function node(folder: Folder, yarn: string | undefined): Findings | undefined {
  if (!folder.has("package.json") || folder.parents.some((parent) => isMember(folder, parent))) return;
  const manifest = folder.json("package.json");
  const named = textOf(at(manifest, "packageManager"));
  const locks = LOCKFILES.filter(([name]) => folder.has(name));
  const manager =
    LOCKFILES.find(([, each]) => named.startsWith(`${each}@`))?.[1] ??
    locks[0]?.[1] ??
    (folder.has("pnpm-workspace.yaml") ? "pnpm" : "npm");
  const lock = locks.find(([, each]) => each === manager)?.[0];
  for (const [name] of locks.filter(([name]) => name !== lock)) {
    folder.unused(name, "The lockfile", `The project is installed with ${manager}${lock ? `, from ${lock}` : ""}.`);
  }

  const isBerry = named.startsWith("yarn@")
    ? !named.startsWith("yarn@1.")
    : /^__metadata:/m.test(folder.start("yarn.lock"));
  if (manager === "yarn" && yarn && isBerry === /^\D*1\b/.test(yarn)) {
    return void folder.unused("package.json", "The project", `A sandbox has one Yarn, which here is ${yarn}.`);
  }

  const dependencies = ["dependencies", "devDependencies", "optionalDependencies"].flatMap((key) =>
    keysOf(at(manifest, key)),
  );
  const steps: Step[] = [];
  if (lock || dependencies.length > 0 || workspacesOf(folder).length > 0) {
    const [setup, startup = setup] = installs(manager === "yarn" && isBerry ? "berry" : manager, lock !== undefined);
    steps.push({ folder, file: lock ?? "package.json", setup: [setup], startup: [startup] });
  }
  if (dependencies.includes("@playwright/test")) {
    const line = "use-installed-chromium || true";
    steps.push({ folder, file: "package.json", setup: [line], startup: [`[ -d ~/.cache/ms-playwright ] || ${line}`] });
  }

  const checks = CHECK_SCRIPTS.filter((name) => isRunnable(textOf(at(manifest, "scripts", name))));
  if (checks.length > 0) {
    const commands = checks.map((name) => [name, name === "test" ? `${manager} test` : `${manager} run ${name}`]);
    steps.push({ folder, file: "package.json", checks: Object.fromEntries(commands) });
  }

  const server = serverOf(folder, at(manifest, "scripts"));
  if (!server) return { steps };
  const label = `${manager} run ${server.script}`;
  return {
    steps: [...steps, { folder, file: "package.json", servers: [label] }],
    ports: server.port ? [{ port: server.port, label, from: folder.from("package.json") }] : [],
  };
}

/** None of these writes a lockfile, which would show in every task's changes. Yarn 2 and later cannot go without. */
function installs(manager: Manager | "berry", isLocked: boolean): [setup: string, startup?: string] {
  switch (manager) {
    case "npm":
      return isLocked
        ? ["npm ci --no-audit", "npm install --no-save --no-audit --prefer-offline"]
        : ["npm install --no-save --no-audit --prefer-offline"];
    case "pnpm": {
      // It would otherwise ask before replacing a `node_modules` that another version made.
      const options = "--prefer-offline --config.confirm-modules-purge=false";
      return [`pnpm install ${isLocked ? "--frozen-lockfile" : "--no-lockfile"} ${options}`];
    }
    case "yarn":
      return [`yarn install ${isLocked ? "--frozen-lockfile" : "--pure-lockfile"} --prefer-offline --non-interactive`];
    case "berry":
      return [isLocked ? "yarn install --immutable" : "yarn install"];
  }
}

function workspacesOf(folder: Folder): string[] {
  const listed = at(folder.json("package.json"), "workspaces");
  const lists = [listed, at(listed, "packages"), at(folder.yaml("pnpm-workspace.yaml"), "packages")];
  return lists.flatMap((list) => textsOf(listOf(list).slice(0, MAX_PATTERNS)));
}

/** Only what precedes a pattern's first wildcard is compared, since matching a stranger's pattern can take any time. */
function isMember(folder: Folder, root: Folder): boolean {
  const path = `${folder.path.slice(root.path.length).replace(/^\//, "")}/`;
  const patterns = workspacesOf(root).map((pattern) => pattern.replace(/^(!?)\.\//, "$1").replace(/\/?$/, "/"));
  if (patterns.includes(`!${path}`)) return false;
  return patterns.some((pattern) => path.startsWith(pattern.split(/[*?{[]/, 1)[0] ?? ""));
}
