import * as rfb from "./rfb.ts";

const WATCHING = new Set([rfb.PIXEL_FORMAT, rfb.UPDATE_REQUEST, rfb.CONTINUOUS_UPDATES, rfb.FENCE]);
/** Resizing is in neither set: a desktop's size is the project's. */
const INPUT = new Set([rfb.KEY, rfb.POINTER, rfb.CLIPBOARD]);
const MAX_MESSAGE_BYTES = 1024 * 1024;
const MAX_ENCODINGS = 1000;
/**
 * The server is never told of these. Extended pointer messages have two lengths, and extended keys are places on a
 * keyboard, whose meaning depends on a layout that the desktop does not share.
 */
const UNSPOKEN_ENCODINGS = new Set([-316, -258]);
const CLIPBOARD_CAPABILITIES = 1 << 24;

export interface Outlets {
  handshake(bytes: Buffer): void;
  watching(message: Buffer): void;
  /** Keys, pointer and clipboard, which are for the caller to pass or drop. */
  input(message: Buffer): void;
}

/** It changes nothing on the desktop, and without it the server sends its clipboard to a viewer unasked. */
function isClipboardGreeting(message: Buffer): boolean {
  if (message[0] !== rfb.CLIPBOARD || message.readInt32BE(4) > -4) return false;
  return (message.readUInt32BE(8) & CLIPBOARD_CAPABILITIES) !== 0 && message.length === 12 + 4 * formatsIn(message);
}

function formatsIn(greeting: Buffer): number {
  return greeting.readUInt16BE(10).toString(2).replaceAll("0", "").length;
}

/**
 * Returns a function that takes what a viewer sends, in any pieces, and sorts it into whole messages.
 * The handshake is pinned to RFB 3.8 with no password, because another would shift where messages begin.
 */
export function createViewerFilter(outlets: Outlets): (bytes: Buffer) => void {
  const handshake = [Buffer.from("RFB 003.008\n"), Buffer.from([1])];
  let initialized = false;
  /** Room for all of an unfinished message, so that one sent a byte at a time is not copied again for each. */
  let held: Buffer = Buffer.alloc(0);
  let filled = 0;

  function sort(message: Buffer): void {
    const expected = handshake.shift();
    const type = message.readUInt8(0);
    if (expected) {
      if (!message.equals(expected)) throw new Error("Only RFB 3.8 with no password is spoken here");
      outlets.handshake(expected);
    } else if (!initialized) {
      initialized = true;
      // Always shared: a viewer may not disconnect the others.
      outlets.handshake(Buffer.from([1]));
    } else if (type === rfb.ENCODINGS) {
      const spoken = rfb.encodingsOf(message).filter((encoding) => !UNSPOKEN_ENCODINGS.has(encoding));
      outlets.watching(rfb.setEncodings(spoken.slice(0, MAX_ENCODINGS)));
    } else if (WATCHING.has(type) || isClipboardGreeting(message)) outlets.watching(message);
    else if (INPUT.has(type)) outlets.input(message);
  }

  return (bytes) => {
    if (filled + bytes.length < held.length) {
      filled += bytes.copy(held, filled);
      return;
    }
    let rest = Buffer.concat([held.subarray(0, filled), bytes]);
    let awaited = 0;
    while (rest.length > 0 && awaited === 0) {
      const length = handshake[0]?.length ?? (initialized ? rfb.lengthOf(rest) : 1);
      if (length > MAX_MESSAGE_BYTES) throw new Error("An RFB message is too long");
      if (length === 0 || rest.length < length) awaited = Math.max(length, rest.length + 1);
      else {
        sort(rest.subarray(0, length));
        rest = rest.subarray(length);
      }
    }
    held = Buffer.alloc(awaited);
    filled = rest.copy(held);
  };
}
