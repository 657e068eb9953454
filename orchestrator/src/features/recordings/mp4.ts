/** Frames that lie end to end in the file, the first of them a key frame. */
export interface Chunk {
  width: number;
  height: number;
  decoder: string;
  sizes: number[];
  durationsMs: number[];
}

const TICKS_A_SECOND = 1000;
const ONE = 0x10000;
const IDENTITY = [ONE, 0, 0, 0, ONE, 0, 0, 0, 0x40000000];
const UNDETERMINED_LANGUAGE = 0x55c40000;

function words(values: number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length);
  for (const [index, value] of values.entries()) bytes.writeUInt32BE(value, 4 * index);
  return bytes;
}

const long = (value: number): number[] => [Math.floor(value / 2 ** 32), value % 2 ** 32];
const zeros = (count: number): number[] => Array(count).fill(0);

/** Numbers are 32-bit words, of which a full box's first is its version and flags. */
function box(type: string, ...parts: (number[] | string | Buffer)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => (Array.isArray(part) ? words(part) : Buffer.from(part))));
  return Buffer.concat([words([8 + body.length]), Buffer.from(type), body]);
}

const table = (type: string, rows: number[][]): Buffer => box(type, [0, rows.length], rows.flat());
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function sampleEntry({ width, height, decoder }: Chunk): Buffer {
  const picture = [0, 1, ...zeros(4), width * ONE + height, 72 * ONE, 72 * ONE, 0];
  const oneFrameNoName24Bits = Buffer.from(`0001${"00".repeat(32)}0018ffff`, "hex");
  return box("avc1", picture, oneFrameNoName24Bits, box("avcC", Buffer.from(decoder, "base64")));
}

function sampleTable(chunks: Chunk[], firstByte: number): Buffer {
  const entries: Buffer[] = [];
  let [frame, byte] = [1, firstByte];
  const places = chunks.map((chunk, index) => {
    if (chunk.decoder !== chunks[index - 1]?.decoder) entries.push(sampleEntry(chunk));
    const place = { key: [frame], start: long(byte), layout: [index + 1, chunk.sizes.length, entries.length] };
    frame += chunk.sizes.length;
    byte += sum(chunk.sizes);
    return place;
  });
  const durations = chunks.flatMap(({ durationsMs }) => durationsMs.flatMap((ms) => [1, ms]));
  const sizes = chunks.flatMap((chunk) => chunk.sizes);
  const column = (name: "key" | "start" | "layout") => places.map((place) => place[name]);
  return box(
    "stbl",
    box("stsd", [0, entries.length], Buffer.concat(entries)),
    box("stts", [0, sizes.length], durations),
    table("stss", column("key")),
    table("stsc", column("layout")),
    box("stsz", [0, 0, sizes.length], sizes),
    table("co64", column("start")),
  );
}

/**
 * All of an MP4 (ISO/IEC 14496-12) that comes before its frames. It needs only their sizes and times, so a file of any
 * length is streamed from the stored videos, unread. A player decodes the first `skipMs`, and does not show them.
 */
export function mp4Head(chunks: [Chunk, ...Chunk[]], skipMs: number): Buffer {
  const [{ width, height }] = chunks;
  const mediaMs = sum(chunks.map(({ durationsMs }) => sum(durationsMs)));
  const shownMs = mediaMs - skipMs;
  const headWith = (firstByte: number) =>
    Buffer.concat([
      box("ftyp", "isom", [0x200], "isomiso2avc1mp41"),
      box(
        "moov",
        box("mvhd", [0, 0, 0, TICKS_A_SECOND, shownMs, ONE, 0x1000000, 0, 0], IDENTITY, zeros(6), [2]),
        box(
          "trak",
          box("tkhd", [3, 0, 0, 1, 0, shownMs], zeros(4), IDENTITY, [width * ONE, height * ONE]),
          box("edts", table("elst", [[shownMs, skipMs, ONE]])),
          box(
            "mdia",
            box("mdhd", [0, 0, 0, TICKS_A_SECOND, mediaMs, UNDETERMINED_LANGUAGE]),
            box("hdlr", [0, 0], "vide", zeros(3), "Desktop\0"),
            box(
              "minf",
              box("vmhd", [1, 0, 0]),
              box("dinf", box("dref", [0, 1], box("url ", [1]))),
              sampleTable(chunks, firstByte),
            ),
          ),
        ),
      ),
      // A size of 1 says that the true one follows the type, in 64 bits.
      words([1]),
      Buffer.from("mdat"),
      words(long(16 + sum(chunks.map(({ sizes }) => sum(sizes))))),
    ]);
  return headWith(headWith(0).length);
}
