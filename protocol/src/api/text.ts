/** Bytes that are `cut` from a longer file may stop in the middle of a character. */
export function encodingOf(bytes: Uint8Array, cut = false): "utf-8" | "utf-16le" | "utf-16be" | "windows-1252" {
  // Not a statistical detector: chardet and jschardet both misread short Western texts, and tables in unmarked UTF-16.
  const [first, second, third, fourth] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && third && second === 0 && fourth === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (second && fourth && first === 0 && third === 0)) return "utf-16be";
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: cut });
    return "utf-8";
  } catch {
    return "windows-1252";
  }
}

/** A file's text, however an editor saved it. Line ends become `\n`. */
export function decodeText(bytes: Uint8Array, encoding: string = encodingOf(bytes)): string {
  // Streaming leaves out a last character that was cut short. Without it, some Nodes read Windows-1252 as Latin-1.
  return normalizeText(new TextDecoder(encoding).decode(bytes, { stream: true }));
}

/** Takes out what editors add to a text that is already decoded. */
export function normalizeText(text: string): string {
  return text
    .replace(/^\uFEFF+/, "")
    .replace(/\r+\n?/g, (ends) => (ends.endsWith("\n") ? "\n" : "\n".repeat(ends.length)));
}
