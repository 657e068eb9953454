import { Duplex } from "node:stream";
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
  const link = new Duplex({
    read: () => socket.resume(),
    write: (chunk, _encoding, done) => socket.write(chunk, done),
    writev: (chunks, done) => socket.write(Buffer.concat(chunks.map(({ chunk }) => chunk)), done),
    final: (done) => socket.end(done),
    destroy(error, done) {
      socket.destroy();
      done(error);
    },
  });
  socket.on("data", (chunk: Buffer) => {
    for (const { isError, bytes } of readFrames(chunk)) if (!isError && !link.push(bytes)) socket.pause();
  });
  // However the exec ends, its reader gets what had arrived and then the close.
  const finish = (): void => {
    if (link.readableLength === 0) link.destroy();
    else link.push(null);
  };
  socket.on("end", finish).on("close", finish).on("error", finish);
  link.on("end", () => link.destroy());
  return link;
}
