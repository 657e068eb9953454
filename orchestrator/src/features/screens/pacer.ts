import type { Pace } from "@deskhand/protocol";
import { CONTINUOUS_UPDATES, ENCODINGS, encodingsOf, setEncodings, UPDATE_REQUEST } from "./rfb.ts";

/** A little under half a second, so that a late update still leaves two a second. */
export const TILE_INTERVAL_MS = 450;
/** RFB's pseudo-encodings for ten levels each of JPEG quality and of compression. */
const QUALITY = -32;
const COMPRESSION = -256;
/** With no quality level there is no JPEG. Text then takes a third fewer bytes than at the lowest quality. */
const TILE_LEVELS = [COMPRESSION + 9];

export interface Pacer {
  /** Takes one whole message of a viewer, after the handshake. */
  take(message: Buffer): void;
  setPace(pace: Pace): void;
  close(): void;
}

const isLevel = (encoding: number) => [QUALITY, COMPRESSION].some((base) => encoding >= base && encoding < base + 10);

/**
 * Slows a viewer by holding back its requests. The VNC server gathers changes until it is asked, so what is held
 * back is never encoded, carried or decoded, and the server's own bytes need no parsing.
 */
export function createPacer(send: (message: Buffer) => void): Pacer {
  let pace: Pace = "full";
  let encodings: number[] | undefined;
  let wantsContinuous = false;
  let area: Buffer | undefined;
  let waiting = false;
  let cooling: NodeJS.Timeout | undefined;

  function sendEncodings(): void {
    if (!encodings) return;
    send(setEncodings(pace === "full" ? encodings : [...encodings.filter((one) => !isLevel(one)), ...TILE_LEVELS]));
  }

  function request(): void {
    waiting = pace === "tile" && cooling !== undefined;
    if (waiting || !area) return;
    send(Buffer.concat([Buffer.from([UPDATE_REQUEST, 1]), area]));
    if (pace === "full") return;
    cooling = setTimeout(() => {
      cooling = undefined;
      if (waiting) request();
    }, TILE_INTERVAL_MS);
  }

  function sendContinuous(): void {
    if (area)
      send(Buffer.concat([Buffer.from([CONTINUOUS_UPDATES, Number(wantsContinuous && pace === "full")]), area]));
  }

  return {
    take(message) {
      const [type, flag] = message;
      if (type === ENCODINGS) {
        encodings = encodingsOf(message);
        sendEncodings();
      } else if (type === CONTINUOUS_UPDATES) {
        area = Buffer.from(message.subarray(2));
        wantsContinuous = flag !== 0;
        sendContinuous();
        // Told that continuous updates have ended, noVNC asks again only after the next update.
        if (pace === "tile") request();
      } else if (type === UPDATE_REQUEST) {
        const resized = !area?.equals(message.subarray(2));
        area = Buffer.from(message.subarray(2));
        if (resized && wantsContinuous && pace === "full") sendContinuous();
        if (flag === 0) send(message);
        else request();
      } else send(message);
    },

    setPace(wanted) {
      if (wanted === pace) return;
      pace = wanted;
      sendEncodings();
      if (wantsContinuous) sendContinuous();
      if (wantsContinuous || waiting) request();
    },

    close: () => clearTimeout(cooling),
  };
}
