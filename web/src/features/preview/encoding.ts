import { decodeText } from "@deskhand/protocol";

/** Those that a person can choose, since nothing in a file tells the older ones apart. */
export const encodings = {
  "utf-8": "UTF-8",
  "utf-16le": "UTF-16 LE",
  "utf-16be": "UTF-16 BE",
  "windows-1252": "Western",
  macintosh: "Western (Mac)",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  shift_jis: "Japanese",
  gb18030: "Chinese, simplified",
  big5: "Chinese, traditional",
  "euc-kr": "Korean",
};
export type Encoding = keyof typeof encodings;

export function isBinary(bytes: Uint8Array): boolean {
  return decodeText(bytes.subarray(0, 8000)).includes("\0");
}

/** For the end of a file, whose first line is incomplete and may start inside a character. */
export function fromSecondLine(bytes: Uint8Array): Uint8Array {
  const lineEnd = bytes.indexOf(0x0a);
  return bytes.subarray(
    lineEnd >= 0
      ? lineEnd + 1
      : Math.max(
          0,
          bytes.findIndex((byte) => byte >> 6 !== 0b10),
        ),
  );
}
