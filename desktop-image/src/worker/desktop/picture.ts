import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { crc32, deflate } from "node:zlib";
import type { Size } from "./layout.ts";

/** A pixel is blue, green, red and perhaps one unused byte. */
export interface Picture extends Size {
  bytesPerPixel: number;
  bytesPerRow: number;
  pixels: Buffer;
}

/** What the whole screen, or one window, shows now. */
export async function capture(windowId?: string): Promise<Picture> {
  const args = ["-silent", "-nobdrs", ...(windowId ? ["-id", windowId] : ["-root"])];
  const options = { encoding: "buffer", maxBuffer: 128 * 1024 * 1024, timeout: 20_000 } as const;
  const { stdout } = await promisify(execFile)("xwd", args, options);
  const field = (index: number): number => stdout.readUInt32BE(index * 4);
  const [width, height, bytesPerPixel, bytesPerRow] = [field(4), field(5), field(11) / 8, field(12)];
  if (field(7) !== 0 || bytesPerPixel < 3) throw new Error("The display's pixels are not in the expected format");
  return { width, height, bytesPerPixel, bytesPerRow, pixels: stdout.subarray(stdout.length - height * bytesPerRow) };
}

/** A window that has not been drawn yet has a colour or two; smoothed text has dozens. */
export function isPainted({ pixels, bytesPerPixel }: Picture): boolean {
  const colours = new Set<number>();
  for (let at = 0; at + 4 <= pixels.length && colours.size < 24; at += bytesPerPixel * 7)
    colours.add(pixels.readUIntLE(at, 3));
  return colours.size >= 24;
}

export async function toPng({ width, height, bytesPerPixel, bytesPerRow, pixels }: Picture): Promise<Buffer> {
  const rows = Buffer.alloc(height * (1 + width * 3));
  for (let y = 0, to = 0; y < height; y += 1) {
    to += 1;
    for (let from = y * bytesPerRow, end = from + width * bytesPerPixel; from < end; from += bytesPerPixel) {
      rows[to++] = pixels[from + 2] ?? 0;
      rows[to++] = pixels[from + 1] ?? 0;
      rows[to++] = pixels[from] ?? 0;
    }
  }
  const eightBitColour = Buffer.from([8, 2, 0, 0, 0]);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([uint32(width), uint32(height), eightBitColour])),
    chunk("IDAT", await promisify(deflate)(rows, { level: 3 })),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
