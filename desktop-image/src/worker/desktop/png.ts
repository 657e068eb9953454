import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { constants } from "node:zlib";
import { PNG } from "pngjs";
import type { Picture } from "./picture.ts";

/** Apart from `capture`, so that the desktop's start does not load the encoder. */
export async function toPng({ width, height, bytesPerPixel, bytesPerRow, pixels }: Picture): Promise<Buffer> {
  const rows = Buffer.alloc(height * width * 3);
  for (let y = 0, to = 0; y < height; y += 1) {
    for (let from = y * bytesPerRow, end = from + width * bytesPerPixel; from < end; from += bytesPerPixel) {
      rows[to++] = pixels[from + 2] ?? 0;
      rows[to++] = pixels[from + 1] ?? 0;
      rows[to++] = pixels[from] ?? 0;
    }
  }

  // Unfiltered rows, lightly deflated, are the quickest to make, and suit a screen's flat colours.
  const quickly = { filterType: 0, deflateLevel: 3, deflateStrategy: constants.Z_DEFAULT_STRATEGY };
  const png = new PNG({ colorType: 2, inputColorType: 2, inputHasAlpha: false, ...quickly });
  return buffer(Object.assign(png, { width, height, data: rows }).pack().pipe(new PassThrough()));
}
