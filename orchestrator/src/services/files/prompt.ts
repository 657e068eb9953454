import type { ThreadFile } from "@deskhand/protocol";
import { AGENT_HOME, type Input } from "@deskhand/protocol/link";
import { describeBytes } from "../../base/sizes.ts";
import type { Detail } from "../../work/threads/tables.ts";
import { INPUTS } from "./attach.ts";
import { relativeTo } from "./paths.ts";

const MAX_NAMED = 100;

const attachedTo = (detail: Detail): ThreadFile[] => (detail.kind === "message" && detail.attachments) || [];

/** What the sandbox must fetch first. Once a message is delivered its files are the agent's, and are left alone. */
export function inputsOf(detail: Detail): Input[] {
  if (detail.kind !== "message" || detail.delivery !== "pending") return [];
  return attachedTo(detail).map(({ id, path }) => ({ id, path: relativeTo(INPUTS, path) }));
}

/** Names are quoted, so that none can pass for a line of the prompt. */
export function describeAttachments(detail: Detail): string {
  const attached = attachedTo(detail);
  if (attached.length === 0) return "";
  const lines = attached.slice(0, MAX_NAMED).map(({ path, kind, size }) => {
    const shown = JSON.stringify(`${AGENT_HOME}/${path}`).replaceAll("<", "\\u003c");
    return `- ${shown} (${kind === "folder" ? "a folder" : describeBytes(size)})`;
  });
  const more =
    attached.length > MAX_NAMED ? [`and ${attached.length - MAX_NAMED} more in ${AGENT_HOME}/${INPUTS}.`] : [];
  return ["Attached to that message:", ...lines, ...more].join("\n");
}
