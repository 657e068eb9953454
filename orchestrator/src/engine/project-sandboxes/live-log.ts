import { stripVTControlCharacters } from "node:util";
import { storable } from "../../base/db/text.ts";

/** The end of a log, and how many characters it has had in all. */
export interface Tail {
  text: string;
  end: number;
}

/** The output of a script in a sandbox, as plain text, of which only the end is kept. */
export interface LiveLog {
  write(output: string): void;
  /** A line of Deskhand's own. */
  say(sentence: string): void;
  read(): Tail;
}

export const MAX_LOG_CHARACTERS = 256_000;
/** What a column of integers holds. */
const MAX_END = 2 ** 31 - 1;

export function createLiveLog(): LiveLog {
  let [text, end] = ["", 0];

  function write(output: string): void {
    const plain = stripVTControlCharacters(output.slice(-MAX_LOG_CHARACTERS)).replace(/\r\n?/g, "\n");
    text = (text + plain).slice(-MAX_LOG_CHARACTERS);
    end = Math.min(end + plain.length, MAX_END);
  }

  return {
    write,
    say: (sentence) => write(`${text === "" || text.endsWith("\n") ? "" : "\n"}${sentence}\n`),
    read: () => ({ text: storable(text), end }),
  };
}

/** What is new to a reader who has had the first `seen` characters. */
export const textAfter = ({ text, end }: Tail, seen = 0): string =>
  text.slice(Math.max(0, text.length - Math.max(0, end - seen)));
