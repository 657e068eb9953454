import {
  encodeCheckpointFrame,
  encodeFrame,
  lineBatches,
  readBundle,
  readCheckpointFrames,
  readFrames,
} from "@deskhand/protocol/link";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createViewer } from "../../features/screens/viewer.ts";
import { createFrameReader } from "../../host/runtime/docker/frames.ts";
import { FLUSH, packet, readSection } from "../../services/git/serving/pkt-line.ts";
import { damaged, inPieces, outcomeOf, runs } from "./testing/mutate.ts";

const MB = 1024 * 1024;
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

/** Each reads a source to its end, and calls `emit` with all that it lets go of. `holds` is the most that it may keep. */
const parsers = {
  "a command's frames": {
    holds: 2 * MB,
    samples: [join(encodeFrame("stdout", "hello"), encodeFrame("stderr", ""), encodeFrame("exit", '{"code":0}'))],
    async read(source, emit) {
      for await (const { kind, data } of readFrames(source)) emit(join(kind, data));
    },
  },
  "lines of a link": {
    holds: 4 * MB,
    samples: ['{"a":"é"}\n\n{"b":2}\nunfinished'],
    async read(source, emit) {
      for await (const batch of lineBatches(source)) emit(`${batch.join("\n")}\n`);
    },
  },
  bundles: {
    holds: 64 * 1024,
    samples: ['{"path":"a","size":null,"modifiedMs":1}\n{"path":"a/b.txt","size":5,"modifiedMs":1}\nhellonull\n'],
    async read(source, emit) {
      for await (const { path, contents } of readBundle(source)) {
        // Not `expect`, whose error would count as a refusal.
        if (/(^|\/)\.{0,2}(\/|$)|\0/.test(path)) throw new TypeError(`${path} leaves its folder`);
        emit(path);
        for await (const piece of contents) emit(piece);
      }
    },
  },
  "a checkpoint's frames": {
    holds: MB,
    samples: [
      join(...["chunk", "manifest"].map((kind) => encodeCheckpointFrame({ kind, data: Buffer.alloc(60, kind) }))),
    ],
    async read(source, emit) {
      for await (const { kind, data } of readCheckpointFrames(source)) emit(join(kind, data));
    },
  },
  "git's pkt-lines": {
    holds: 256 * 1024,
    samples: [join(packet("shallow abc\n"), packet("old new refs/heads/a\0report-status\n"), FLUSH, "PACK")],
    async read(source, emit) {
      const { lines, rest } = await readSection(source, 128 * 1024);
      emit(lines.join("\n"));
      for await (const piece of rest) emit(piece);
    },
  },
  "the engine's frames": {
    holds: 8,
    samples: [join([1, 0, 0, 0, 0, 0, 0, 2], "ok", [2, 0, 0, 0, 0, 0, 0, 3], "bad")],
    async read(source, emit) {
      const split = createFrameReader();
      for await (const chunk of source) emit(join(...split(chunk).map(({ bytes }) => bytes)));
    },
  },
};

describe.each(Object.entries(parsers))("%s", (_name, { holds, samples, read }) => {
  const gather = (source) =>
    outcomeOf(async () => {
      const emitted = [];
      await read(source, (piece) => emitted.push(piece));
      return join(...emitted).toString("latin1");
    });

  test("damaged input is read or refused, alike however it is split", async () => {
    const outcomes = new Set();
    await fc.assert(
      fc.asyncProperty(damaged(samples), fc.integer({ min: 1, max: 50 }), async (bytes, size) => {
        const whole = await gather(inPieces(bytes, Infinity));
        outcomes.add(whole);
        expect(await gather(inPieces(bytes, bytes.length > 1000 ? size * 100 : size))).toBe(whole);
      }),
      runs(200),
    );
    expect(outcomes.size).toBeGreaterThan(5);
  });

  test("input without end is passed on or refused, and not kept", async () => {
    const PIECE = 64 * 1024;
    await fc.assert(
      fc.asyncProperty(damaged(samples), fc.constantFrom("a", "f", "\x01"), async (start, filling) => {
        const filler = Buffer.alloc(PIECE, filling);
        let kept = 0;
        let most = 0;
        async function* flood() {
          yield start;
          for (let sent = 0; sent < holds + 8 * PIECE; sent += PIECE) {
            most = Math.max(most, kept);
            kept += PIECE;
            yield filler;
          }
        }
        await outcomeOf(() =>
          read(flood(), ({ length }) => {
            if (length > 0) kept = 0;
          }),
        );
        expect(most).toBeLessThanOrEqual(holds + 2 * PIECE);
      }),
      runs(15),
    );
  });
});

describe("a viewer without control", () => {
  const HANDSHAKE = join("RFB 003.008\n", [1, 1]);
  const session = join(
    [2, 0, 0, 2, 0, 0, 0, 7, 255, 255, 254, 196],
    [3, 1, 0, 0, 0, 0, 0, 9, 0, 9],
    [4, 1, 0, 0, 0, 0, 0, 97],
    [5, 1, 0, 9, 0, 9],
    [6, 0, 0, 0, 0, 0, 0, 2, 104, 105],
    [6, 0, 0, 0, 255, 255, 255, 248, 31, 0, 0, 1, 0, 0, 0, 0],
    [150, 1, 0, 0, 0, 0, 0, 9, 0, 9],
    [248, 0, 0, 0, 0, 0, 0, 0, 1, 7],
  );

  /** Splits what reaches the VNC server by RFB's own lengths, apart from the code under test. */
  function inputIn(bytes) {
    for (let at = HANDSHAKE.length; at < bytes.length; ) {
      const type = bytes[at];
      const fixed = { 0: 20, 3: 10, 150: 10 }[type];
      if (fixed) at += fixed;
      else if (type === 2) at += 4 + 4 * bytes.readUInt16BE(at + 2);
      else if (type === 248) at += 9 + bytes[at + 8];
      else if (type === 6 && bytes.readInt32BE(at + 4) < 0 && bytes[at + 8] & 1) at += 8 - bytes.readInt32BE(at + 4);
      else return type;
    }
    return null;
  }

  test("gets no input through, whatever it sends", async () => {
    const settings = damaged(['{"pace":"tile","key":"guess"}', '{"pace":"full","key":null}']);
    await fc.assert(
      fc.asyncProperty(damaged([session]), settings, fc.integer({ min: 1, max: 200 }), async (bytes, text, size) => {
        const passed = [];
        const viewer = createViewer(
          (later) => passed.push(later),
          () => false,
        );
        await outcomeOf(() => viewer.receive(text, false));
        await outcomeOf(async () => {
          for await (const piece of inPieces(join(HANDSHAKE, bytes), size)) passed.push(viewer.receive(piece, true));
        });
        viewer.close();
        expect(inputIn(Buffer.concat(passed))).toBeNull();
      }),
      runs(500),
    );
  });

  test("cannot announce a message that would have to be kept", () => {
    for (const length of [
      [127, 255, 255, 255],
      [128, 0, 0, 0],
      [0, 16, 0, 0],
    ]) {
      const viewer = createViewer(
        () => {},
        () => false,
      );
      expect(() => viewer.receive(join(HANDSHAKE, [6, 0, 0, 0], length), true)).toThrow("too long");
    }
  });
});
