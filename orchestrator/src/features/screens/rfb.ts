// The messages that a VNC viewer sends, by their first byte.
export const PIXEL_FORMAT = 0;
export const ENCODINGS = 2;
export const UPDATE_REQUEST = 3;
export const KEY = 4;
export const POINTER = 5;
export const CLIPBOARD = 6;
export const CONTINUOUS_UPDATES = 150;
export const FENCE = 248;
export const RESIZE = 251;
export const EXTENDED_KEY = 255;

/** The length of the RFB client message at the start of `bytes`, or 0 while too little of it has come to tell. */
export function lengthOf(bytes: Buffer): number {
  const sized = (header: number, rest: () => number) => (bytes.length < header ? 0 : header + rest());
  switch (bytes[0]) {
    case PIXEL_FORMAT:
      return 20;
    case ENCODINGS:
      return sized(4, () => 4 * bytes.readUInt16BE(2));
    case UPDATE_REQUEST:
    case CONTINUOUS_UPDATES:
      return 10;
    case KEY:
      return 8;
    case POINTER:
      return 6;
    case CLIPBOARD:
      return sized(8, () => Math.abs(bytes.readInt32BE(4)));
    case FENCE:
      return sized(9, () => bytes.readUInt8(8));
    case RESIZE:
      return sized(8, () => 16 * bytes.readUInt8(6));
    case EXTENDED_KEY:
      return 12;
    default:
      throw new Error(`Unknown RFB message ${bytes[0]}`);
  }
}

export function encodingsOf(message: Buffer): number[] {
  return Array.from({ length: message.readUInt16BE(2) }, (_, index) => message.readInt32BE(4 + 4 * index));
}

export function setEncodings(encodings: number[]): Buffer {
  const message = Buffer.alloc(4 + 4 * encodings.length);
  message.writeUInt8(ENCODINGS);
  message.writeUInt16BE(encodings.length, 2);
  for (const [index, encoding] of encodings.entries()) message.writeInt32BE(encoding, 4 + 4 * index);
  return message;
}
