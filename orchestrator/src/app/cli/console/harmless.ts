// Control characters, and the marks that make a terminal draw text in another order than it is read.
const UNSAFE = /[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches the escape that starts a colour
const COLOUR = /\u001B\[[\d;]*m/g;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text from a sandbox must not be able to move the cursor, set the clipboard or hide a line. */
export function harmless(text: string): string {
  return text.replace(COLOUR, "").replaceAll("\r\n", "\n").replace(UNSAFE, escaped);
}

export function oneLine(text: string): string {
  return harmless(text)
    .split(/[\n\t]/)
    .map((part) => part.trim())
    .filter(Boolean)
    .join(" ");
}

/** Parses to the same value. `JSON.stringify` alone lets some control characters through. */
export function harmlessJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(UNSAFE, escaped);
}
