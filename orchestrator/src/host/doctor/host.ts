import { existsSync } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { assets } from "../../base/assets.ts";
import { codeOf } from "../../base/errors.ts";
import type { Settings } from "../../base/settings/settings.ts";
import { requireGit } from "../programs/git-version.ts";
import { freeDiskMb, gigabytes } from "../setup/resources.ts";
import { type Check, explain, failing, passing } from "./check.ts";
import { checkDatabase } from "./database.ts";
import { checkPreviews } from "./previews.ts";

/** The checks that need no engine. */
export function checkHost(settings: Settings): Promise<Check[]> {
  return Promise.all([
    checkGit(),
    checkBuild(),
    checkHome(settings),
    checkDatabase(settings),
    checkPort(settings),
    checkPreviews(settings),
  ]);
}

function checkGit(): Promise<Check> {
  return requireGit().then(
    (version) => passing("git", `git version ${version}`),
    (error) => explain("git", error),
  );
}

function checkBuild(): Check {
  const isBuilt = existsSync(join(assets.pages, "index.html")) && existsSync(join(assets.desk, "keeper.mjs"));
  return isBuilt
    ? passing("build", `Built, on Node ${process.versions.node}`)
    : failing("build", "The pages or desk are not built", "Run `npm start`.");
}

async function checkHome({ home, minFreeMb }: Settings): Promise<Check> {
  let nearest = home;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const mayWrite = await access(nearest, constants.W_OK).then(
    () => true,
    () => false,
  );
  if (!mayWrite || !(await stat(nearest)).isDirectory()) {
    return failing("data folder", `${nearest} is not a folder that you can write`, "Set DESKHAND_HOME to one that is.");
  }
  const free = await freeDiskMb(nearest);
  const detail = `${home}, with ${gigabytes(free)} free`;
  return free >= minFreeMb
    ? passing("data folder", detail)
    : failing("data folder", detail, `Free some space: no sandbox starts below ${gigabytes(minFreeMb)}.`);
}

async function checkPort({ bind, port }: Settings): Promise<Check> {
  const address = `${bind.includes(":") ? `[${bind}]` : bind}:${port}`;
  const refusal = await new Promise<unknown>((resolve) => {
    const server = createServer().on("error", resolve);
    server.listen(port, bind, () => server.close(() => resolve(undefined)));
  });
  if (!refusal) return passing("port", `${address} is free`);
  if (codeOf(refusal) !== "EADDRINUSE") {
    return failing("port", `${address} cannot be used (${codeOf(refusal)})`, "Change DESKHAND_BIND or DESKHAND_PORT.");
  }
  const health = await fetch(`http://${address}/healthz`, { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
  const isDeskhand = health?.ok && !health.headers.get("content-type")?.includes("html");
  return isDeskhand
    ? passing("port", `A server is running on ${address}`)
    : failing("port", `Another program is using ${address}`, "Stop it, or set DESKHAND_PORT to another port.");
}
