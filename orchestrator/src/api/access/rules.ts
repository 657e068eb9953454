import type { Access } from "@deskhand/protocol";
import type { Key } from "./keyring.ts";

const NAMED_TOKEN: Record<string, Access[]> = { full: ["owner", "viewer", "metrics"], metrics: ["metrics"] };

/** Why a named token or a view-only link may not pass, or null. `taskId` is the one in the path, if any. */
export function refusalOf(key: Key, access: Access, taskId: string | undefined): string | null {
  if (key.kind === "share") {
    return access === "viewer" && taskId === key.taskId
      ? null
      : "A view-only link shows one task, and changes nothing.";
  }
  if (NAMED_TOKEN[key.scope]?.includes(access)) return null;
  return key.scope === "metrics"
    ? `The token "${key.name}" may only read metrics.`
    : "A named token cannot manage tokens or make sign-in links. Use the pages, or the command on the server.";
}
