import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerHttp2Session } from "node:http2";
import { type AddressInfo, connect } from "node:net";
import { PassThrough, Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { openLink } from "./link.ts";
import { createRightOfWay, SLOW_BYTES_PER_MS } from "./right-of-way.ts";

test("a transfer that gives way to a person's keys arrives whole, and gets its window back afterwards", async () => {
  const echo = createServer().on("stream", (stream) => {
    stream.respond({ ":status": 200 });
    stream.pipe(stream);
  });
  await once(echo.listen(0, "127.0.0.1"), "listening");
  const link = openLink(connect((echo.address() as AddressInfo).port, "127.0.0.1"));
  onTestFinished(() => {
    link.close();
    echo.close();
  });
  const [session] = (await once(echo, "session")) as [ServerHttp2Session];
  const pieces = Array.from({ length: 60 }, (_, index) => randomBytes(1 + index * 3000));
  const digestOf = async (source: Readable) => {
    const hash = createHash("sha256");
    for await (const chunk of source) hash.update(chunk);
    return hash.digest("hex");
  };

  const stream = link.stream("exec");
  stream.once("data", link.favourScreen);
  const narrowed = vi.waitUntil(() => session.remoteSettings.initialWindowSize === 128 * 1024, 10_000);
  const [received] = await Promise.all([digestOf(stream), pipeline(Readable.from(pieces), stream), narrowed]);

  expect(received).toBe(await digestOf(Readable.from(pieces)));
  await vi.waitUntil(() => session.remoteSettings.initialWindowSize === 1024 * 1024, 10_000);
});

test("a write waits only while the right of way is claimed, for as long as its bytes cost", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const rightOfWay = createRightOfWay(() => {});
  const stream = new PassThrough({ highWaterMark: 2 ** 30 });
  rightOfWay.yieldTo(stream);
  const bytes = Buffer.alloc(SLOW_BYTES_PER_MS * 50);

  stream.write(bytes);
  expect(stream.writableLength).toBe(0);

  rightOfWay.claim();
  stream.write(bytes);
  vi.advanceTimersByTime(40);
  expect(stream.writableLength).toBe(bytes.length);
  // A `PassThrough` is charged for both the write and the read.
  vi.advanceTimersByTime(61);
  expect(stream.writableLength).toBe(0);
});
