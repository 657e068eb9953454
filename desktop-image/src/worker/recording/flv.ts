import type { SegmentIndex } from "@deskhand/protocol/link";

export interface Frame {
  at: number;
  isKey: boolean;
  data: Buffer;
  format: Pick<SegmentIndex, "width" | "height" | "decoder">;
}

const FILE_HEADER_BYTES = 13;
const TAG_HEADER_BYTES = 11;
const VIDEO_HEADER_BYTES = 5;
const [VIDEO_TAG, METADATA_TAG] = [9, 18];
const [DECODER_SETTINGS, PICTURE] = [0, 1];

/** FLV is the container that hands over each H.264 frame at once, with its time, in the form that an MP4 holds. */
export async function* readFlv(source: AsyncIterable<Buffer>): AsyncGenerator<Frame> {
  const format = { width: 0, height: 0, decoder: "" };
  let held = Buffer.alloc(0);
  let start = FILE_HEADER_BYTES;
  for await (const piece of source) {
    held = Buffer.concat([held, piece]);
    while (held.length >= start + TAG_HEADER_BYTES) {
      const tag = held.subarray(start);
      const end = TAG_HEADER_BYTES + tag.readUIntBE(1, 3);
      if (tag.length < end) break;
      const body = tag.subarray(TAG_HEADER_BYTES, end);
      const data = body.subarray(VIDEO_HEADER_BYTES);
      if (tag[0] === METADATA_TAG) {
        for (const side of ["width", "height"] as const)
          format[side] = body.readDoubleBE(body.indexOf(side) + side.length + 1);
      }
      if (tag[0] === VIDEO_TAG && body[1] === DECODER_SETTINGS) format.decoder = data.toString("base64");
      if (tag[0] === VIDEO_TAG && body[1] === PICTURE) {
        const at = tag.readUInt8(7) * 2 ** 24 + tag.readUIntBE(4, 3);
        yield { at, isKey: body.readUInt8(0) >> 4 === 1, data, format };
      }
      held = tag.subarray(end);
      // Each tag is followed by its own length.
      start = 4;
    }
  }
}
