import { decodeText, encodingOf } from "@deskhand/protocol";
import Papa from "papaparse";
import type { Encoding } from "./encoding.ts";

/** In the order that settles a tie: commas are the likeliest to be part of a value. */
export const delimiters = { "\t": "Tab", ";": "Semicolon", "|": "Bar", ",": "Comma" };

const SAMPLE_ROWS = 200;
const SAMPLE_LENGTH = 200_000;

export interface CsvChoices {
  encoding?: Encoding;
  delimiter?: string;
}

export interface Csv extends Required<CsvChoices> {
  /** Every row, as text. No row is taken for a header, and no value for a number or a date. */
  rows: string[][];
  warnings: string[];
}

/** People type `a, "b, c"`, and a quote opens a value only as its first character. */
function closeUpQuotes(text: string, delimiter: string): string {
  const edge = `[\\n\\u${delimiter.charCodeAt(0).toString(16).padStart(4, "0")}]`;
  return text.replace(new RegExp(`(^|${edge}) *("[^"]*(?:""[^"]*)*") *(?=${edge}|$)`, "g"), "$1$2");
}

function split(text: string, delimiter: string, preview = 0): Papa.ParseResult<string[]> {
  return Papa.parse<string[]>(delimiter === " " ? text : closeUpQuotes(text, delimiter), {
    delimiter,
    newline: "\n",
    preview,
  });
}

/** How many rows a delimiter splits, how many of them alike, and how few quotes it leaves out of place. */
function fitOf(text: string, delimiter: string): number {
  const { data, errors } = split(text, delimiter, SAMPLE_ROWS);
  const widths = data.map((row) => row.length).filter((width) => width > 1);
  const alike = Math.max(0, ...[...new Set(widths)].map((width) => widths.filter((each) => each === width).length));
  return widths.length === 0 ? 0 : (widths.length + alike) / (errors.length > 0 ? 1.5 : 1);
}

function delimiterOf(text: string): string {
  const fits = Object.keys(delimiters).map((delimiter) => ({
    delimiter,
    fit: fitOf(text.slice(0, SAMPLE_LENGTH), delimiter),
  }));
  return fits.reduce((best, each) => (each.fit > best.fit ? each : best), { delimiter: ",", fit: 0 }).delimiter;
}

/** `cut` says that the bytes are only the start of the file, so their last row is incomplete. */
export function readCsv(bytes: Uint8Array, { cut = false, ...chosen }: CsvChoices & { cut?: boolean } = {}): Csv {
  const encoding = chosen.encoding ?? encodingOf(bytes, cut);
  const whole = decodeText(bytes, encoding);
  const declared = /^"?sep=(.)"?[,;\t]*\n/i.exec(whole);
  const text = whole.slice(declared?.[0].length ?? 0);
  const delimiter = chosen.delimiter ?? declared?.[1] ?? delimiterOf(text);
  const { data: rows, errors } = split(text, delimiter);
  const last = rows.at(-1);
  if (cut ? rows.length > 1 : last?.length === 1 && last[0] === "") rows.pop();

  const warnings: string[] = [];
  const stray = errors.find(({ row }) => row !== undefined && row < rows.length)?.row;
  if (stray !== undefined) {
    warnings.push(
      `Row ${stray + 1} has a quotation mark out of place, so cells may have run together. See the source.`,
    );
  }
  if (!chosen.encoding && encoding === "windows-1252") {
    warnings.push("This file is not UTF-8, and is read as Western. If letters look wrong, choose another encoding.");
  }
  return { rows, encoding, delimiter, warnings };
}
