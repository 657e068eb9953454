import { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { type ClientOptions, WebSocket } from "ws";
import { type Cluster, refusal } from "./client.ts";
import { CONTAINER } from "./manifests.ts";

/** An exec cannot name a user. It retries for a minute, so a link can be opened the moment the container starts. */
const PIPE = [
  ...["setpriv", "--reuid", "desk", "--regid", "desk", "--clear-groups"],
  ...["socat", "-b65536", "-t0.2", "STDIO", "UNIX-CONNECT:/run/desk/link.sock,retry=6000,interval=0.01"],
];
/** The first byte of each message says which stream the rest belongs to. */
const STDIN = Buffer.of(0);
const STDOUT = 1;
const MESSAGE_BYTES = 256 * 1024;

export function openLink(cluster: Cluster, pod: string): Promise<Duplex> {
  return exec(cluster, pod, PIPE);
}

/** The client's own `Exec` ignores backpressure in both directions, so only its credentials are used here. */
export async function exec({ config, server, namespace }: Cluster, pod: string, command: string[]): Promise<Duplex> {
  const query = new URLSearchParams({ container: CONTAINER, stdin: "true", stdout: "true" });
  for (const word of command) query.append("command", word);
  const options: ClientOptions = { handshakeTimeout: 60_000, perMessageDeflate: false, maxPayload: 2 ** 24 };
  await config.applyToHTTPSOptions(options);
  const address = `${server.replace(/^http/, "ws")}/api/v1/namespaces/${namespace}/pods/${pod}/exec?${query}`;
  const socket = new WebSocket(address, ["v5.channel.k8s.io", "v4.channel.k8s.io"], options);
  return new Promise((resolve, reject) => {
    socket.on("error", reject).once("open", () => resolve(asStream(socket)));
    socket.once("unexpected-response", async (_request, response) => {
      reject(refusal(response.statusCode, await text(response).catch(() => "")));
      socket.terminate();
    });
  });
}

/** An exec cannot be killed, but closing its socket closes the pipe's input, and that ends it. */
function asStream(socket: WebSocket): Duplex {
  function send(bytes: Buffer, done: (error?: Error | null) => void): void {
    const rest = bytes.subarray(MESSAGE_BYTES);
    socket.send(Buffer.concat([STDIN, bytes.subarray(0, MESSAGE_BYTES)]), (error) =>
      error || rest.length === 0 ? done(error) : send(rest, done),
    );
  }
  const link = new Duplex({
    read: () => socket.resume(),
    write: (chunk, _encoding, done) => send(chunk, done),
    writev: (chunks, done) => send(Buffer.concat(chunks.map(({ chunk }) => chunk)), done),
    final(done) {
      socket.close();
      done();
    },
    destroy(error, done) {
      socket.terminate();
      done(error);
    },
  });
  socket.on("message", (message: Buffer) => {
    if (message[0] === STDOUT && message.length > 1 && !link.push(message.subarray(1))) socket.pause();
  });
  // However the exec ends, its reader gets what had arrived and then the close.
  socket.on("close", () => (link.readableLength === 0 ? link.destroy() : link.push(null)));
  link.on("end", () => link.destroy());
  return link;
}
