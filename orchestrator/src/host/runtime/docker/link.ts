import type { Duplex } from "node:stream";
import { rewrap } from "@deskhand/protocol/link";
import type { Clients } from "./client.ts";
import { createFrameReader } from "./frames.ts";

/** Retries for a minute, so a link can be opened the moment the container starts. */
const PIPE = ["socat", "-b65536", "-t0.2", "STDIO", "UNIX-CONNECT:/run/desk/link.sock,retry=6000,interval=0.01"];

export async function openLink({ docker, patient }: Clients, container: string): Promise<Duplex> {
  const { id } = await docker
    .getContainer(container)
    .exec({ Cmd: PIPE, User: "desk", AttachStdin: true, AttachStdout: true, AttachStderr: false });
  // Only the opening has a deadline: an open link may be silent.
  const opening = new AbortController();
  const deadline = setTimeout(() => opening.abort(), 60_000);
  try {
    return demultiplex(await patient.getExec(id).start({ hijack: true, stdin: true, abortSignal: opening.signal }));
  } finally {
    clearTimeout(deadline);
  }
}

/** An exec cannot be killed, but closing its socket closes the pipe's input, and that ends it. */
function demultiplex(socket: Duplex): Duplex {
  const readFrames = createFrameReader();
  return rewrap(socket, (chunk) => readFrames(chunk).flatMap(({ isError, bytes }) => (isError ? [] : [bytes])));
}
