import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { openImages } from "./images.ts";

/** A field of Protocol Buffers that holds fewer than 16,384 bytes. */
function field(number: number, ...parts: (string | Buffer)[]): Buffer {
  const value = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.of(number * 8 + 2, (value.length % 128) + 128, value.length >> 7), value]);
}

test("a failure that is only in errorDetail is reported, after what BuildKit's commands printed", async () => {
  const said = `E: ${"no such package ".repeat(20)}é`;
  const log = field(3, field(1, "sha256:step"), Buffer.of(3 * 8, 2), field(4, `\x1b[91m${said}\x1b[0m\n`));
  const progress = [
    { id: "moby.buildkit.trace", aux: Buffer.concat([field(1, field(3, "RUN apt-get")), log]).toString("base64") },
    { id: "moby.image.id", aux: { ID: "sha256:image" } },
    { errorDetail: { message: "exit code: 100" } },
  ];
  const engine = createServer((request, response) => {
    const lines = request.url?.includes("/version") ? [{ ApiVersion: "1.52", MinAPIVersion: "1.44" }] : progress;
    request.resume().on("end", () => response.end(lines.map((line) => JSON.stringify(line)).join("\r\n")));
  });
  const folder = await mkdtemp(join(tmpdir(), "deskhand-images-"));
  onTestFinished(async () => {
    engine.close();
    await rm(folder, { recursive: true });
  });
  await once(engine.listen(join(folder, "engine.sock")), "listening");

  const images = await openImages({ host: `unix://${folder}/engine.sock` });
  await expect(images.import("a:b", Readable.from(["tar"]))).rejects.toThrow(new Error(`${said}\nexit code: 100`));
});
