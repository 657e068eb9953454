import { METHODS } from "node:http";
import { HANDSHAKE_RECORD, readClientHello } from "./client-hello.ts";

export type Opening = "tls" | "http" | "not_web" | "other_name";

const WEB_PROTOCOL = /^(http\/1\.[01]|h2|h2-\d+|grpc-exp|spdy\/[\d.]+)$/;
/** The meaningless values that clients add to keep servers tolerant (RFC 8701). */
const GREASE = Array.from({ length: 16 }, (_, index) => String.fromCharCode(16 * index + 10).repeat(2));
const REQUEST_STARTS = METHODS.map((method) => `${method} /`);

const isWeb = (protocol: string) => WEB_PROTOCOL.test(protocol) || GREASE.includes(protocol);

/** What a tunnel to `host` is being used for, by its first bytes. Undefined until there are enough of them. */
export function judgeOpening(bytes: Buffer, host: string): Opening | undefined {
  if (bytes[0] !== HANDSHAKE_RECORD) {
    const start = bytes.toString("latin1", 0, 32);
    if (REQUEST_STARTS.some((each) => start.startsWith(each))) return "http";
    return REQUEST_STARTS.some((each) => each.startsWith(start)) ? undefined : "not_web";
  }
  const hello = readClientHello(bytes);
  if (hello === "incomplete") return undefined;
  if (hello === "malformed" || !hello.protocols.every(isWeb)) return "not_web";
  // Many sites share an address, and the name in the handshake chooses among them.
  const named = hello.serverName?.toLowerCase().replace(/\.$/, "") ?? host;
  return named === host ? "tls" : "other_name";
}
