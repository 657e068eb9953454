import type { Asking } from "./tool-registry.ts";

const OFFLINE = ["env", "-u", "COREPACK_NPM_REGISTRY", "COREPACK_ENABLE_NETWORK=0", "COREPACK_HOME=home", "corepack"];

/**
 * npm's default registry, and then Yarn's own name for it, which most of Yarn 1's lockfiles hold. Corepack comes with
 * Node.js, and says where it would have gone when it may not.
 */
export async function askYarnAlias({ run }: Asking): Promise<string[]> {
  const said = await Promise.all(["npm@10.0.0", "yarn@1.22.22"].map((release) => run([...OFFLINE, "pack", release])));
  const origins = said.flatMap((text) => /can't reach (https:\/\/[\w.-]+)/.exec(text)?.[1] ?? []);
  return origins.length === said.length ? origins : [];
}
