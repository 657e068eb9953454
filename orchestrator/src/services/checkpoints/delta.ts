import { promisify } from "node:util";
import { brotliCompress, brotliDecompress, constants } from "node:zlib";

/** The shortest run that is looked for in the base. */
const BLOCK = 32;
/** Runs are compared this many bytes at a time, for as long as they are equal. */
const STRIDE = 512;
/** A step is three numbers and then its new bytes: how many those are, and where and how long a run of the base follows. */
const STEP_BYTES = 12;
const PACKING = { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } };

/**
 * What makes `target` of `base`. Its time is linear in their lengths, whatever a sandbox has put in them.
 * `fossil-delta` does the same job, but holds the server for seconds on two unrelated chunks.
 */
export function deltaOf(base: Buffer, target: Buffer): Promise<Buffer> {
  const bits = Math.max(8, Math.ceil(Math.log2(base.length / BLOCK + 1)) + 1);
  const places = new Int32Array(2 ** bits).fill(-1);
  // Backwards, so that of equal blocks the first is found, after which the run can be longest.
  for (let at = base.length - (base.length % BLOCK) - BLOCK; at >= 0; at -= BLOCK) places[slotOf(base, at, bits)] = at;

  const parts: Buffer[] = [];
  let done = 0;
  function step(until: number, from: number, length: number): void {
    const head = Buffer.alloc(STEP_BYTES);
    for (const [index, number] of [until - done, from, length].entries()) head.writeUInt32LE(number, 4 * index);
    parts.push(head, target.subarray(done, until));
    done = until + length;
  }

  let shift = 0;
  for (let at = 0; at + BLOCK <= target.length; at = Math.max(at + 1, done)) {
    // After a change in place, the last run goes on.
    let from = at + shift;
    if (!startsRun(base, from, target, at)) from = places[slotOf(target, at, bits)] ?? -1;
    if (!startsRun(base, from, target, at)) continue;
    shift = from - at;
    let start = at;
    while (start > done && start + shift > 0 && base[start + shift - 1] === target[start - 1]) start--;
    step(start, start + shift, at - start + runLength(base, from, target, at));
  }
  step(target.length, 0, 0);
  return promisify(brotliCompress)(Buffer.concat(parts), PACKING);
}

export async function applyDelta(base: Buffer, delta: Buffer): Promise<Buffer> {
  const steps = await promisify(brotliDecompress)(delta);
  const parts: Buffer[] = [];
  for (let at = 0; at < steps.length; ) {
    const [added = 0, from = 0, length = 0] = [0, 4, 8].map((offset) => steps.readUInt32LE(at + offset));
    at += STEP_BYTES + added;
    parts.push(steps.subarray(at - added, at), base.subarray(from, from + length));
  }
  return Buffer.concat(parts);
}

function slotOf(data: Buffer, at: number, bits: number): number {
  let hash = 0;
  for (let offset = 0; offset < BLOCK; offset += 8) hash = Math.imul(hash ^ data.readInt32LE(at + offset), 0x9e3779b1);
  return hash >>> (32 - bits);
}

function startsRun(base: Buffer, from: number, target: Buffer, at: number): boolean {
  if (from < 0 || from + BLOCK > base.length) return false;
  for (let offset = 0; offset < BLOCK; offset++) if (base[from + offset] !== target[at + offset]) return false;
  return true;
}

function runLength(base: Buffer, from: number, target: Buffer, at: number): number {
  const most = Math.min(base.length - from, target.length - at);
  let length = 0;
  const isEqualTo = (end: number) => base.compare(target, at + length, at + end, from + length, from + end) === 0;
  while (length + STRIDE <= most && isEqualTo(length + STRIDE)) length += STRIDE;
  while (length < most && base[from + length] === target[at + length]) length++;
  return length;
}
