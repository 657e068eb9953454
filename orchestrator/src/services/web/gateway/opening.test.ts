import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_HELLO_BYTES, readClientHello } from "./client-hello.ts";
import { judgeOpening } from "./opening.ts";
import { helloOf, inRecords } from "./testing/hello.ts";

const HOST = "docs.example";
const hello = await helloOf({ servername: HOST, ALPNProtocols: ["h2", "http/1.1"] });
const runs = { seed: 1, numRuns: 2000 };

test("a real hello is read, in any records, and no part of it is enough", () => {
  const property = fc.property(fc.integer({ min: 16, max: 600 }), fc.nat(), (size, at) => {
    const bytes = inRecords(hello, size);
    expect(readClientHello(bytes)).toEqual({ serverName: HOST, protocols: ["h2", "http/1.1"] });
    expect(judgeOpening(bytes.subarray(0, at % bytes.length), HOST)).toBeUndefined();
  });
  fc.assert(property, { ...runs, numRuns: 300 });
});

test("TLS passes only for the host that was asked for, and only for the web", async () => {
  const judged = async (options: Parameters<typeof helloOf>[0]) => judgeOpening(await helloOf(options), HOST);
  expect(await judged({ servername: "DOCS.example." })).toBe("tls");
  expect(await judged({ maxVersion: "TLSv1.2" })).toBe("tls");
  expect(await judged({ servername: "other.example" })).toBe("other_name");
  expect(await judged({ servername: HOST, ALPNProtocols: ["postgresql"] })).toBe("not_web");
  expect(await judged({ servername: HOST, ALPNProtocols: ["h2", "imap"] })).toBe("not_web");
});

test("a hello with two names is refused", () => {
  const vector = (size: number, bytes: number[]) => [
    ...[0, bytes.length >> 8, bytes.length & 255].slice(-size),
    ...bytes,
  ];
  const name = (text: string) => [0, ...vector(2, [...Buffer.from(text)])];
  const extension = (...names: number[][]) => [0, 0, ...vector(2, vector(2, names.flat()))];
  const judged = (...extensions: number[][]) => {
    const body = [3, 3, ...Array(32).fill(0), 0, 0, 2, 19, 1, 1, 0, ...vector(2, extensions.flat())];
    return judgeOpening(Buffer.from([22, 3, 1, ...vector(2, [1, ...vector(3, body)])]), HOST);
  };
  expect(judged(extension(name(HOST)))).toBe("tls");
  expect(judged(extension(name("other.example"), name(HOST)))).toBe("not_web");
  expect(judged(extension(name("other.example")), extension(name(HOST)))).toBe("not_web");
});

test("a damaged hello never throws, and never passes under a damaged name", () => {
  const start = hello.indexOf(HOST);
  const damage = fc.array(fc.tuple(fc.nat(hello.length - 1), fc.nat(255)), { minLength: 1, maxLength: 6 });
  const property = fc.property(damage, (changes) => {
    const bytes = Buffer.from(hello);
    for (const [at, value] of changes) bytes[at] = value;
    const read = readClientHello(bytes);
    if (judgeOpening(bytes, HOST) === "tls" && typeof read === "object" && read.serverName !== undefined) {
      expect(bytes.toString("latin1", start, start + HOST.length).toLowerCase()).toBe(HOST);
    }
  });
  fc.assert(property, runs);
});

test("whatever is sent, a verdict comes within a bounded number of bytes", () => {
  const header = fc.nat(65_535).map((length) => [22, 3, 1, length >> 8, length & 255]);
  const piece = fc.oneof(header, fc.array(fc.nat(255), { maxLength: 40 }), fc.constant([1, 255, 255, 255]));
  const property = fc.property(fc.array(piece, { minLength: 1 }), (pieces) => {
    const bytes = Buffer.alloc(MAX_HELLO_BYTES + 5, Buffer.from([...pieces.flat(), 22]));
    expect(judgeOpening(bytes, HOST)).toBeDefined();
  });
  fc.assert(property, runs);
});
