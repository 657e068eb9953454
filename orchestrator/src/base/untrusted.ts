import { stripVTControlCharacters } from "node:util";
import { cut } from "@deskhand/protocol";

/** Without colours, control characters, or the invisible characters that could hide words from a person. */
export function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n|[\r\v\f\u0085\u2028\u2029]/g, "\n")
    .replace(/(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}]/gu, "");
}

export function oneLine(text: string, limit: number): string {
  const characters = [
    ...plain(text.slice(0, 4 * limit))
      .replace(/\s+/g, " ")
      .trim(),
  ];
  return characters.length <= limit ? characters.join("") : `${characters.slice(0, limit - 1).join("")}…`;
}

/** Every line is marked, so that no text can end its own quotation or pass for a line of the prompt. */
export function quote(text: string, limit: number): string {
  return cut(plain(text).trim(), limit).replace(/^/gm, "> ");
}
