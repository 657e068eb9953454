import { isDeepStrictEqual } from "node:util";
import type { Manifest } from "@deskhand/protocol/link";
import type { Checkpoints } from "../../services/checkpoints/checkpoints.ts";

/** What only a checkpoint holds, apart from the agent's own state, which changes whenever its program starts. */
function workIn(manifest: Manifest | null): unknown {
  return [
    manifest?.repositories.map(({ files, deleted, staged, refs }) => [files, deleted, staged, refs.length]),
    manifest?.files.filter(({ path }) => !path.startsWith(".")),
  ];
}

/** Whether a person has changed the sandbox's files since a rewind put this checkpoint there. */
export async function isChangedSince(
  checkpoints: Pick<Checkpoints, "read" | "storeOf">,
  taskId: string,
  name: string,
): Promise<boolean> {
  const [earlier, present] = await Promise.all([checkpoints.read(taskId, name), checkpoints.storeOf(taskId).latest()]);
  return !isDeepStrictEqual(workIn(earlier), workIn(present));
}
