import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { writeWhole } from "../../base/durable.ts";
import { UserError } from "../../base/errors.ts";
import { readJson } from "../programs/files.ts";
import { withLock } from "../programs/lock.ts";
import { type Report, step } from "../programs/progress.ts";
import { shortHash } from "../programs/run-folder.ts";
import { confinementFor, type HostConfinement } from "../runtime/docker/confinement.ts";
import type { EngineInfo } from "../runtime/docker/engine-info.ts";
import { hasAppArmorProfile, IPV6_SETTINGS, lacksIpv6, probeNested } from "../runtime/docker/probe.ts";
import type { Profile } from "../runtime/runtime.ts";
import type { Engine } from "./engine.ts";
import { remedyFor } from "./profile-remedy.ts";

/** A refusal is tried again after this long: the owner may have mended the host. */
const REFUSAL_KEPT_MS = 60 * 60 * 1000;

const Probe = z.object({ failure: z.string().nullable(), at: z.number() });
type Probe = z.infer<typeof Probe>;

export interface ProfileOptions {
  engine: Engine;
  info: EngineInfo;
  base: string;
  image: string;
  cache: string;
  ociRuntime?: string;
  report: Report;
  /** Probes even if there is a result, and keeps the new one. */
  afresh?: boolean;
}

export function checkOciRuntime({ runtimes }: EngineInfo, wanted: string | undefined): void {
  if (wanted === undefined || runtimes.includes(wanted)) return;
  throw new UserError(
    "unknown_oci_runtime",
    `The engine has no OCI runtime named ${wanted}, only ${runtimes.join(", ")}. Add it under "runtimes" in the engine's daemon.json, or change DESKHAND_OCI_RUNTIME.`,
  );
}

/** `nested` where a probe shows that it works; otherwise `strict`, with the reason and the remedy. */
export async function chooseProfile(options: ProfileOptions): Promise<{ profile: Profile; host: HostConfinement }> {
  const { engine, info, image, report, afresh } = options;
  const host = await askHost(options);
  const file = fileFor(options, host);
  const kept = (): Probe | undefined => {
    const probe = afresh ? undefined : readJson(file, Probe);
    return probe?.failure && Date.now() - probe.at > REFUSAL_KEPT_MS ? undefined : probe;
  };
  const probe = async (): Promise<Probe> => {
    const failure = await step(report, "Trying Docker inside a sandbox", () => probeNested(engine, image, host));
    const result = { failure, at: Date.now() };
    // Where `doctor` may not write the cache, its finding still stands.
    await writeWhole(file, JSON.stringify(result), undefined, `${file}.${process.pid}`).catch(() => {});
    return result;
  };
  const { failure } = afresh ? await probe() : (kept() ?? (await withLock(file, async () => kept() ?? probe())));
  if (failure === null) return { host, profile: { name: "nested", reason: null } };
  const reason = `Rootless Docker does not run on this host: ${failure.slice(-300)}`;
  return { host, profile: { name: "strict", reason, remedy: remedyFor(failure, host, info.hasAppArmor) } };
}

/** Asked at each start, because a reboot can change the answers. */
async function askHost({ engine, info, image, ociRuntime }: ProfileOptions): Promise<HostConfinement> {
  const [appArmor, noIpv6] = await Promise.all([
    info.hasAppArmor && hasAppArmorProfile(engine, image),
    // The private engine has this process's kernel, which saves starting a container.
    engine.isPrivate ? !existsSync(IPV6_SETTINGS) : lacksIpv6(engine, image),
  ]);
  return { ociRuntime, appArmor, seLinux: info.hasSeLinux, noIpv6 };
}

/** Named after all that a probe's result depends on. */
function fileFor({ cache, info, base }: ProfileOptions, host: HostConfinement): string {
  const inputs = [info.id, info.version, info.kernel, info.securityOptions, base, confinementFor("nested", host)];
  return join(cache, "probes", `${shortHash(JSON.stringify(inputs))}.json`);
}
