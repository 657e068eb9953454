const EACH_END = 180;

/** A Markdown message as one short paragraph. A long one keeps its end, where an agent leaves its doubts. */
export function endsOf(message: string): string {
  const text = message
    .replace(/^\s*(\|.*\||```.*)$/gm, "")
    .replace(/^#+ (.*[^.!?:\n])$/gm, "$1.")
    .replace(/^#+ |\*\*|`/gm, "")
    .replace(/\s+/g, " ")
    .trim();
  if (text.length <= 2 * EACH_END) return text || message.slice(-2 * EACH_END);
  const start = text.slice(0, EACH_END).replace(/ \S{0,20}$/, "");
  const end = text.slice(-EACH_END).replace(/^\S{0,20} /, "");
  return `${start} […] ${end}`;
}
