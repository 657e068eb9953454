import { Duplex } from "node:stream";
import { type ConnectionOptions, connect } from "node:tls";

/** The first bytes that Node's TLS client really sends. */
export function helloOf(options: ConnectionOptions): Promise<Buffer> {
  return new Promise((resolve) => {
    const socket = new Duplex({ read() {}, write: (chunk) => resolve(chunk) });
    connect({ ...options, socket }).on("error", () => {});
  });
}

/** The same hello, in records of at most `size` bytes. */
export function inRecords(hello: Buffer, size: number): Buffer {
  const records: Buffer[] = [];
  for (let at = 5; at < hello.length; at += size) {
    const part = hello.subarray(at, at + size);
    records.push(Buffer.from([22, 3, 1, part.length >> 8, part.length & 255]), part);
  }
  return Buffer.concat(records);
}
