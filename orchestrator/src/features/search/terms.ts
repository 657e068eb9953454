/** Scripts that put no space between words, or join particles to them. */
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"]
  .map((script) => `\\p{scx=${script}}`)
  .join("");
const LETTER = "[\\p{L}\\p{N}\\p{M}]";
const RUNS = new RegExp(
  `((?:(?=[${UNSPACED}])${LETTER})+)|(?:(?![${UNSPACED}])${LETTER})+|\\p{Extended_Pictographic}`,
  "gu",
);
/** Accents, and the marks that only choose how an emoji is drawn. */
const IGNORED_MARKS = /[\u0300-\u036f]|[\ufe00-\ufe0f]/g;
const CAMEL_HUMP = /(\p{Ll})(\p{Lu})/gu;

/** Longer words are known by their start. */
const WORD_LENGTH = 40;
/** Unspaced text is known by each stretch of this many characters. */
const WINDOW = 3;
/** A shorter word would be the start of too many. */
const SHORTEST_PREFIX = 3;

/** No term of a thread starts with it. */
const TITLE_MARK = "#";
export const isOfTitle = (term: string): boolean => term.startsWith(TITLE_MARK);

/** A word, or a stretch of unspaced text, without case, accents or variants of width. */
function* runsOf(text: string): Generator<{ characters: string[]; unspaced: boolean }> {
  const folded = text.normalize("NFKD").toUpperCase().toLowerCase().replaceAll("ς", "σ").replace(IGNORED_MARKS, "");
  for (const [run, unspaced] of folded.normalize("NFC").matchAll(RUNS)) {
    yield { characters: [...run], unspaced: unspaced !== undefined };
  }
}

const windowsOf = (characters: string[], length: number): string[] =>
  characters.map((_, at) => characters.slice(at, at + length).join(""));

const wordOf = (characters: string[]): string => characters.slice(0, WORD_LENGTH).join("");

/** `parseInvoice` is found by either half too. */
export function threadTerms(text: string): Set<string> {
  const terms = new Set<string>();
  for (const spelling of new Set([text, text.replace(CAMEL_HUMP, "$1 $2")])) {
    for (const { characters, unspaced } of runsOf(spelling)) {
      for (const term of unspaced ? windowsOf(characters, WINDOW) : [wordOf(characters)]) terms.add(term);
    }
  }
  return terms;
}

/** A title is short enough to be known from each of its letters on, so any part of a word finds it. */
export function titleTerms(title: string): string[] {
  return [...runsOf(title)]
    .flatMap(({ characters, unspaced }) => windowsOf(characters, unspaced ? WINDOW : WORD_LENGTH))
    .map((term) => TITLE_MARK + term);
}

/** One term of a search, as two values of Postgres's `tsquery`. */
export interface Wanted {
  inTitle: string;
  anywhere: string;
}

/** A term has only letters, digits and emoji, so nothing that a person types is read as an operator. */
export function wantedBy(search: string): Wanted[] {
  return [...runsOf(search)].flatMap(({ characters, unspaced }) => {
    const whole = Math.max(1, characters.length - WINDOW + 1);
    const terms = unspaced ? windowsOf(characters, WINDOW).slice(0, whole) : [wordOf(characters)];
    const asPrefix = unspaced || characters.length >= SHORTEST_PREFIX;
    return terms.map((term) => {
      const inTitle = `'${TITLE_MARK}${term}':*`;
      return { inTitle, anywhere: `(${inTitle} | '${term}'${asPrefix ? ":*" : ""})` };
    });
  });
}
