import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { codeOf, messageOf, UserError } from "../../base/errors.ts";
import { liveLeases, takeLease } from "../programs/leases.ts";
import { withLock } from "../programs/lock.ts";
import { type Report, step } from "../programs/progress.ts";
import { hasApt, installPackages, missingPackages } from "../programs/system-packages.ts";
import type { EngineAddress } from "../runtime/docker/client.ts";
import { inspectEngine } from "../runtime/docker/engine-info.ts";
import { chosenEngine, SYSTEM_ENGINE } from "./engine-address.ts";
import { type KnownEngine, refuseAnotherEngine, rememberedEngine, TO_CHANGE_ENGINE } from "./engine-memory.ts";
import {
  comesUp,
  ENGINE_PROGRAMS,
  enginePid,
  type PrivateEngine,
  privateEngineIn,
  startPrivateEngine,
  stopPrivateEngine,
} from "./engine-private.ts";

export interface Engine extends EngineAddress {
  /** Run by Deskhand, in a network namespace with no way out. */
  isPrivate: boolean;
  identity?: string;
}

export interface EngineOptions {
  cache: string;
  /** The data folder, which remembers its engine. */
  home?: string;
  dockerHost?: string | undefined;
}

export interface EngineLease {
  engine: Engine;
  /** Stops a private engine if nothing else uses it. */
  release(): Promise<void>;
}

/** Which engine to use. Changes nothing: a private one may not be running, or even installed, yet. */
export async function findEngine(options: EngineOptions): Promise<Engine> {
  const known = rememberedEngine(options.home);
  const engine = await locate(options, known?.runtime === "docker" ? known.place : undefined);
  refuseAnotherEngine(known, asKnown(engine));
  return engine;
}

export const asKnown = ({ host, identity }: Engine): KnownEngine => ({ runtime: "docker", place: host, identity });

async function locate({ cache, dockerHost }: EngineOptions, lastUsed: string | undefined): Promise<Engine> {
  const own = { host: privateEngineIn(cache).host, isPrivate: true };
  const chosen = chosenEngine(dockerHost, process.env);
  const { host, tls } = chosen ?? { host: lastUsed ?? SYSTEM_ENGINE, tls: undefined };
  if (host === own.host) return own;
  try {
    const { id, folder } = await inspectEngine({ host, tls });
    // Docker 20.10 gives every engine on a machine the same id.
    return { host, tls, isPrivate: false, identity: `${id} ${folder}` };
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (codeOf(error) === "EACCES") {
      const remedy = "Add yourself to the docker group (`sudo usermod -aG docker $USER`) and log in again.";
      throw new UserError("engine_refused", `You may not use the Docker engine at ${host}. ${remedy}`);
    }
    if (chosen || lastUsed || !["ENOENT", "ECONNREFUSED"].includes(codeOf(error) ?? "")) {
      const remembered = lastUsed
        ? `Start it, since this installation's sandboxes are there. ${TO_CHANGE_ENGINE}`
        : null;
      const remedy = chosen ? `Start it, or change ${chosen.chosenBy}.` : (remembered ?? "Restart it.");
      const cause = codeOf(error) ?? messageOf(error);
      throw new UserError("engine_unreachable", `The Docker engine at ${host} does not answer (${cause}). ${remedy}`);
    }
  }
  if (hasApt() || (process.platform === "linux" && missingPackages(ENGINE_PROGRAMS).length === 0)) return own;
  const what = process.platform === "linux" ? "Docker Engine 20.10 or later" : "Docker Desktop";
  throw new UserError("engine_missing", `No Docker engine is running. Install and start ${what}, or set DOCKER_HOST.`);
}

/** The engine that the `docker` command would use, or else a private one, which is kept running until released. */
export async function ensureEngine(options: EngineOptions & { report: Report }): Promise<EngineLease> {
  return holdEngine(await findEngine(options), options);
}

export async function holdEngine(engine: Engine, options: { cache: string; report: Report }): Promise<EngineLease> {
  if (!engine.isPrivate) return { engine, release: async () => {} };
  return { engine, release: await keepRunning(privateEngineIn(options.cache), options.report) };
}

async function keepRunning(engine: PrivateEngine, report: Report): Promise<() => Promise<void>> {
  const leases = join(engine.folder, "leases");
  const stopping = new AbortController();

  // Under the lock, so that it cannot be stopped between our finding it up and our lease being seen.
  const bringUp = (): Promise<void> =>
    withLock(engine.folder, async () => {
      if (await comesUp(engine)) return;
      await installPackages(missingPackages(ENGINE_PROGRAMS), report);
      await step(report, "Starting a private Docker engine", () => startPrivateEngine(engine));
    });

  async function supervise(): Promise<void> {
    let pauseMs = 1000;
    while (await delay(pauseMs, true, { signal: stopping.signal, ref: false }).catch(() => false)) {
      try {
        if (!enginePid(engine)) await bringUp();
        pauseMs = 1000;
      } catch (error) {
        report(messageOf(error));
        pauseMs = Math.min(pauseMs * 2, 60_000);
      }
    }
  }

  const releaseLease = takeLease(leases);
  await bringUp().catch((error: unknown) => {
    releaseLease();
    throw error;
  });
  const supervision = supervise();

  return async () => {
    stopping.abort();
    await supervision;
    releaseLease();
    await withLock(engine.folder, async () => {
      if (!enginePid(engine) || liveLeases(leases).length > 0) return;
      if ((await inspectEngine(engine)).runningContainers === 0) await stopPrivateEngine(engine);
    }).catch((error: unknown) => report(`The private Docker engine is left running. ${messageOf(error)}`));
  };
}
