/** What a TLS client says before anything is encrypted (RFC 8446, section 4.1.2). */
export interface ClientHello {
  serverName: string | undefined;
  /** What it offers to speak inside TLS. Many HTTPS clients offer nothing. */
  protocols: string[];
}

export const HANDSHAKE_RECORD = 22;
export const MAX_HELLO_BYTES = 32 * 1024;
const MAX_RECORDS = 64;
const CLIENT_HELLO = 1;
const SERVER_NAME = 0;
const PROTOCOLS = 16;

class Malformed extends Error {}

class Cursor {
  constructor(public rest: Buffer) {}

  take(length: number): Buffer {
    if (length > this.rest.length) throw new Malformed();
    const taken = this.rest.subarray(0, length);
    this.rest = this.rest.subarray(length);
    return taken;
  }

  number(bytes: number): number {
    return this.take(bytes).readUIntBE(0, bytes);
  }

  /** A part that starts with its own length. */
  vector(lengthBytes: number): Cursor {
    return new Cursor(this.take(this.number(lengthBytes)));
  }

  /** The same, with nothing after it that a server might read and we did not. */
  last(lengthBytes: number): Cursor {
    const part = this.vector(lengthBytes);
    if (this.rest.length > 0) throw new Malformed();
    return part;
  }
}

/** Reads the first bytes of a connection. The hello may be spread over several records. */
export function readClientHello(bytes: Buffer): ClientHello | "incomplete" | "malformed" {
  let message = Buffer.alloc(0);
  for (let at = 0, records = 0; records < MAX_RECORDS; records++) {
    if (bytes.length < at + 5) return "incomplete";
    const end = at + 5 + bytes.readUInt16BE(at + 3);
    if (bytes[at] !== HANDSHAKE_RECORD || bytes[at + 1] !== 3 || end > MAX_HELLO_BYTES) return "malformed";
    if (bytes.length < end) return "incomplete";
    message = Buffer.concat([message, bytes.subarray(at + 5, end)]);
    if (message.length >= 4 && message.length >= 4 + message.readUIntBE(1, 3)) {
      try {
        return readMessage(new Cursor(message));
      } catch (error) {
        if (error instanceof Malformed) return "malformed";
        throw error;
      }
    }
    at = end;
  }
  return "malformed";
}

function readMessage(message: Cursor): ClientHello {
  if (message.number(1) !== CLIENT_HELLO) throw new Malformed();
  const body = message.last(3);
  // The version and the random; then the session, the ciphers and the compression methods.
  body.take(2 + 32);
  for (const lengthBytes of [1, 2, 1]) body.vector(lengthBytes);

  const hello: ClientHello = { serverName: undefined, protocols: [] };
  const seen = new Set<number>();
  for (const extensions = body.rest.length > 0 ? body.last(2) : body; extensions.rest.length > 0; ) {
    const type = extensions.number(2);
    const data = extensions.vector(2);
    // Given two names, the server might go by the one that was not checked.
    if (seen.has(type)) throw new Malformed();
    seen.add(type);
    if (type === SERVER_NAME) {
      const names = data.last(2);
      if (names.number(1) !== 0) throw new Malformed();
      hello.serverName = names.last(2).rest.toString("latin1");
    }
    if (type === PROTOCOLS) {
      for (const list = data.last(2); list.rest.length > 0; )
        hello.protocols.push(list.vector(1).rest.toString("latin1"));
    }
  }
  return hello;
}
