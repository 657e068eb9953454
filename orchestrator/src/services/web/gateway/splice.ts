import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";

/** Carries bytes both ways until the far end has finished. `head` was already read from the client. */
export async function splice(client: Duplex, head: Buffer, far: Duplex): Promise<void> {
  far.write(head);
  // The far end may answer and close while the sandbox still sends. That must not cost the answer.
  far.on("error", () => {});
  client.pipe(far);
  await pipeline(far, client).catch(() => client.destroy());
  client.unpipe(far).resume();
}
