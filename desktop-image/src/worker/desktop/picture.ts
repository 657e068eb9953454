import { execFile } from "node:child_process";
import { promisify } from "node:util";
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
