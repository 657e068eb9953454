import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { TILE_INTERVAL_MS } from "./pacer.ts";
import { setEncodings } from "./rfb.ts";
import { createViewer } from "./viewer.ts";

const HANDSHAKE = Buffer.from("RFB 003.008\n\x01\x01", "latin1");
const AREA = [0, 0, 0, 0, 6, 64, 3, 232];
const bytes = (length) => fc.uint8Array({ minLength: length, maxLength: length }).map((array) => [...array]);
const kinds = {
  watching: fc.oneof(
    bytes(8).map((rest) => [3, 1, ...rest]),
    bytes(19).map((rest) => [0, ...rest]),
    fc.constant([2, 0, 0, 1, 0, 0, 0, 7]),
    fc.constant([6, 0, 0, 0, 255, 255, 255, 248, 31, 0, 0, 1, 0, 0, 0, 0]),
  ),
  input: fc.oneof(
    bytes(7).map((rest) => [4, ...rest]),
    bytes(5).map((rest) => [5, ...rest]),
    bytes(30).map((rest) => [6, 0, 0, 0, 0, 0, 0, 30, ...rest]),
    fc.constant([6, 0, 0, 0, 255, 255, 255, 252, 8, 0, 0, 1]),
  ),
  resize: bytes(16).map((rest) => [251, 0, 1, 0, 1, 0, 1, 0, ...rest]),
};

function connect() {
  const state = { grant: "granted", out: [] };
  const viewer = createViewer(
    (later) => state.out.push(...later),
    (key) => key === state.grant,
  );
  const send = (data) => state.out.push(...viewer.receive(Buffer.from(data), true));
  const set = (settings) => state.out.push(...viewer.receive(Buffer.from(JSON.stringify(settings)), false));
  return { state, viewer, send, set, sent: () => state.out.splice(0) };
}

afterEach(() => vi.useRealTimers());

test("however the bytes are split, input passes only with the grant's key, and resizing never", () => {
  const message = fc.oneof(...Object.entries(kinds).map(([kind, some]) => some.map((data) => ({ data, kind }))));
  const keys = fc.constantFrom(null, "guessed", "granted");
  fc.assert(
    fc.property(fc.array(message), fc.integer({ min: 1, max: 40 }), keys, (messages, size, key) => {
      const join = (some) => [...HANDSHAKE, ...some.flatMap(({ data }) => data)];
      const all = join(messages);
      const { send, set, sent } = connect();
      set({ key });
      for (let at = 0; at < all.length; at += size) send(all.slice(at, at + size));
      const passes = ({ kind }) => kind === "watching" || (kind === "input" && key === "granted");
      expect(sent()).toEqual(join(messages.filter(passes)));
    }),
    { seed: 5 },
  );
});

test("a long message sent a byte at a time is not copied again for each byte", () => {
  const { viewer, send, set, sent } = connect();
  set({ key: "granted" });
  const clipboard = [6, 0, 0, 0, 0, 0, 16, 0, ...Array(4096).fill(97)];
  send([...HANDSHAKE, ...clipboard.slice(0, 8)]);
  sent();
  const concat = vi.spyOn(Buffer, "concat");
  const passed = clipboard.slice(8).flatMap((byte) => [...viewer.receive(Buffer.from([byte]), true)]);
  const copied = concat.mock.results.reduce((sum, { value }) => sum + value.length, 0);
  concat.mockRestore();
  expect(passed).toEqual(clipboard);
  expect(copied).toBeLessThan(3 * clipboard.length);
});

test("another version of the handshake is refused", () => {
  expect(() => connect().send("RFB 003.003\n")).toThrow("RFB 3.8");
});

test("what was held down is let go when control is lost", () => {
  const { state, viewer, send, set, sent } = connect();
  set({ key: "granted" });
  send([...HANDSHAKE, ...[4, 1, 0, 0, 0, 0, 255, 227], ...[5, 1, 0, 9, 0, 9]]);
  sent();
  state.grant = "another";
  viewer.recheck();
  expect(sent()).toEqual([...[4, 0, 0, 0, 0, 0, 255, 227], ...[5, 0, 0, 9, 0, 9]]);
});

test("a tile is paced and compressed harder, and gets all back when it has focus again", () => {
  vi.useFakeTimers();
  const { send, set, sent } = connect();
  const own = [...setEncodings([7, -24, -254])];
  const request = [3, 1, ...AREA];
  send([...HANDSHAKE, ...own, 150, 1, ...AREA]);
  sent();

  set({ pace: "tile" });
  expect(sent()).toEqual([...setEncodings([7, -247]), 150, 0, ...AREA, ...request]);
  send([...request, ...request]);
  expect(sent()).toEqual([]);
  vi.advanceTimersByTime(TILE_INTERVAL_MS);
  expect(sent()).toEqual(request);
  // A viewer that has not drawn the last update is sent no other.
  vi.advanceTimersByTime(10 * TILE_INTERVAL_MS);
  expect(sent()).toEqual([]);

  set({ pace: "full" });
  expect(sent()).toEqual([...own, 150, 1, ...AREA, ...request]);
});
