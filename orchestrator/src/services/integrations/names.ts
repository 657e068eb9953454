import { createHash } from "node:crypto";

/** Providers take 64 characters, and an agent puts up to a dozen of its own in front. */
const MAX_LENGTH = 50;

/** What an agent calls a remote tool. A name that had to be changed ends in a hash, so that no two are alike. */
export function relayedName(integration: string, tool: string): string {
  const name = `${integration}_${tool}`;
  if (name.length <= MAX_LENGTH && /^[\w-]+$/.test(name)) return name;
  const hash = createHash("sha256").update(name).digest("hex").slice(0, 8);
  return `${name.replace(/[^\w-]/g, "_").slice(0, MAX_LENGTH - hash.length - 1)}_${hash}`;
}
