import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { toPng } from "./png.ts";

test("a picture keeps its colours, and loses the padding of its pixels and rows", async () => {
  const pixels = Buffer.from([1, 2, 3, 0, 4, 5, 6, 0, 99, 99, 7, 8, 9, 0, 10, 11, 12, 0, 99, 99]);
  const { width, height, data } = PNG.sync.read(
    await toPng({ width: 2, height: 2, bytesPerPixel: 4, bytesPerRow: 10, pixels }),
  );
  expect([width, height]).toEqual([2, 2]);
  expect([...data]).toEqual([3, 2, 1, 255, 6, 5, 4, 255, 9, 8, 7, 255, 12, 11, 10, 255]);
});
