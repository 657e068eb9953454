import fc from "fast-check";
import { ZodError } from "zod";

/** `FUZZ_SEED` and `FUZZ_SCALE` search further than a test run has time for. */
export const runs = (count: number) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: count * Number(process.env.FUZZ_SCALE ?? 1),
});

const AWKWARD = [
  "\0",
  "\n",
  "\r",
  " ",
  "\\",
  '"',
  "../",
  "%",
  "0000",
  "ffff",
  "-1",
  "1e999",
  "null",
  "[",
  "{",
  "`",
  "\xff",
  "\xed\xa0\x80",
];

const place = fc.nat();
const piece = fc.oneof(
  fc.constantFrom(...AWKWARD).map((text) => Buffer.from(text, "latin1")),
  fc.uint8Array({ minLength: 1, maxLength: 6 }).map((bytes) => Buffer.from(bytes)),
);
/** With no `drop` it overwrites, which leaves lengths true. */
const edit = fc.record({
  at: place,
  drop: fc.constantFrom(undefined, undefined, undefined, 0, 0, 1, 4, 20, 1e9),
  piece,
  times: fc.constantFrom(0, 1, 1, 1, 4, 3000),
});

/** Sound inputs with a few edits each. Random bytes alone would seldom get past a parser's first check. */
export function damaged(samples: (string | Buffer)[]): fc.Arbitrary<Buffer> {
  return fc.tuple(fc.constantFrom(...samples), fc.array(fc.noBias(edit), { maxLength: 3 })).map(([sample, edits]) =>
    edits.reduce((bytes, { at, piece, times, drop = piece.length * times }) => {
      const from = at % (bytes.length + 1);
      return Buffer.concat([
        bytes.subarray(0, from),
        Buffer.alloc(piece.length * times, piece),
        bytes.subarray(from + drop),
      ]);
    }, Buffer.from(sample)),
  );
}

/** Sound documents with one value replaced, which stay JSON and so reach the checks behind it. */
function reshaped(samples: unknown[]): fc.Arbitrary<Buffer> {
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(undefined, "\0", "\ud800", -1, 2 ** 31, 2 ** 53 - 1, "__proto__"),
  );
  return fc.tuple(fc.constantFrom(...samples), fc.noBias(place), value).map(([sample, at, other]) => {
    let count = 0;
    JSON.stringify(sample, (_key, old) => {
      count += 1;
      return old;
    });
    let left = at % count;
    return Buffer.from(JSON.stringify(sample, (_key, old) => (left-- === 0 ? other : old)) ?? "");
  });
}

export const damagedJson = (samples: unknown[]): fc.Arbitrary<Buffer> =>
  fc.oneof(damaged(samples.map((sample) => JSON.stringify(sample))), reshaped(samples));

export async function* inPieces(bytes: Buffer, size: number): AsyncGenerator<Buffer> {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

/** A parser may refuse its input. A `TypeError` or a `RangeError` is a slip of its own, and is thrown on. */
export async function outcomeOf<T>(parse: () => T | Promise<T>): Promise<T | "refused"> {
  try {
    return await parse();
  } catch (error) {
    const slipped =
      !(error instanceof Error || error instanceof ZodError) ||
      error instanceof TypeError ||
      error instanceof RangeError;
    if (slipped) throw error;
    return "refused";
  }
}
