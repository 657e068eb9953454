import { isUtf8 } from "node:buffer";

// A file's name need not be UTF-8. A byte that is not becomes U+FFFD and two hex digits, which can be turned back.

const ESCAPE = /\uFFFD([89A-F][0-9A-F])/;

export function nameFrom(bytes: Buffer): string {
  const plain = bytes.toString();
  if (!plain.includes("\uFFFD") || (isUtf8(bytes) && !ESCAPE.test(plain))) return plain;
  let name = "";
  for (let at = 0; at < bytes.length; ) {
    const letter = [1, 2, 3, 4].map((length) => bytes.subarray(at, at + length)).find((piece) => isUtf8(piece));
    const isPlain = letter !== undefined && letter.toString() !== "\uFFFD";
    name += isPlain ? letter.toString() : `\uFFFD${bytes.toString("hex", at, at + 1).toUpperCase()}`;
    at += isPlain ? letter.length : 1;
  }
  return name;
}

export function onDisk(path: string): Buffer {
  return Buffer.concat(path.split(ESCAPE).map((part, index) => Buffer.from(part, index % 2 ? "hex" : "utf8")));
}
