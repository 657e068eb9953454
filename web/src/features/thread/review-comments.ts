export interface SentComment {
  number: number;
  /** Markdown that Deskhand wrote, such as a path as code and a line's number. */
  place: string;
  quote: string;
  text: string;
}

export interface Review {
  heading: string;
  comments: SentComment[];
}

const HEADING = /^((One|\d+) comments? on the \w+):(?=\n\n)/;
const COMMENT = /^([^\n]+)\n\n(?:((?:> [^\n]*\n)+)\n)?(.*)$/s;

const markOf = (number: number): string => `\n\n**${number}.** `;

/** Takes apart the message that a batch of review comments is sent as. Any other message gives null. */
export function readReview(message: string): Review | null {
  const [start, heading, counted] = HEADING.exec(message) ?? [];
  if (!start || !heading) return null;
  const count = counted === "One" ? 1 : Number(counted);
  const comments: SentComment[] = [];
  let rest = message.slice(start.length);
  for (let number = 1; number <= count; number++) {
    if (!rest.startsWith(markOf(number))) return null;
    const end = number === count ? rest.length : rest.indexOf(markOf(number + 1));
    const [, place, quoted = "", text = ""] = COMMENT.exec(rest.slice(markOf(number).length, end)) ?? [];
    if (end < 0 || !place) return null;
    comments.push({ number, place, quote: quoted.replace(/^> /gm, "").trimEnd(), text });
    rest = rest.slice(end);
  }
  return rest === "" ? { heading, comments } : null;
}
