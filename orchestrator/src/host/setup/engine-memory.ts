import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { UserError } from "../../base/errors.ts";
import { writeHomeFile } from "../../base/installation/home.ts";
import { readJson } from "../programs/files.ts";

export const ENGINE_FILE = "engine.json";

/** Where an installation's sandboxes are. On any other engine, every one of them would look destroyed. */
const KnownEngine = z.object({
  runtime: z.enum(["docker", "kubernetes"]),
  /** An engine's address, or a cluster's namespace. */
  place: z.string(),
  /** Tells that an engine at another address is the same one. */
  identity: z.string().optional(),
});
export type KnownEngine = z.infer<typeof KnownEngine>;

export const TO_CHANGE_ENGINE =
  "To move to another engine and leave the sandboxes behind, run `deskhand forget-engine`.";

export const describeEngine = ({ runtime, place }: KnownEngine): string =>
  runtime === "docker" ? `the Docker engine at ${place}` : `the Kubernetes namespace ${place}`;

export const rememberedEngine = (home: string | undefined): KnownEngine | undefined =>
  home === undefined ? undefined : readJson(join(home, ENGINE_FILE), KnownEngine);

export const rememberEngine = (home: string, engine: KnownEngine): Promise<void> =>
  writeHomeFile(home, ENGINE_FILE, JSON.stringify(engine));

export const forgetEngine = (home: string): Promise<void> => rm(join(home, ENGINE_FILE), { force: true });

export function refuseAnotherEngine(known: KnownEngine | undefined, found: KnownEngine): void {
  if (!known || (known.runtime === found.runtime && known.place === found.place)) return;
  if (known.identity !== undefined && known.identity === found.identity) return;
  throw new UserError(
    "engine_changed",
    `This installation's sandboxes are in ${describeEngine(known)}, and the settings name ${describeEngine(found)}. Change the settings back. ${TO_CHANGE_ENGINE}`,
  );
}
