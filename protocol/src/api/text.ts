const isUtf16 = (bytes: Uint8Array, zeroAt: number, mark: [number, number]): boolean =>
  (bytes[0] === mark[0] && bytes[1] === mark[1]) || (bytes[zeroAt] === 0 && bytes[zeroAt + 2] === 0);

/**
 * A file's text, however an editor saved it: UTF-8 or UTF-16, with or without a byte order mark, or else
 * Windows-1252. Line ends become `\n`.
 */
export function decodeText(bytes: Uint8Array): string {
  return normalizeText(decode(bytes));
}

/** Takes out what editors add to a text that is already decoded. */
export function normalizeText(text: string): string {
  return text.replace(/^\uFEFF+/, "").replace(/\r+\n|\r/g, "\n");
}

function decode(bytes: Uint8Array): string {
  if (isUtf16(bytes, 1, [0xff, 0xfe])) return new TextDecoder("utf-16le").decode(bytes);
  if (isUtf16(bytes, 0, [0xfe, 0xff])) return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    // Some versions of Node read Windows-1252 as Latin-1, except when streaming.
    return new TextDecoder("windows-1252").decode(bytes, { stream: true });
  }
}
