// What to lift out of an agent's messages. It knows English alone, so the pages always show a message's end as well.

const NOT = "(?:not|never|cannot|\\w+n['’]?t)";
const OBJECTION = new RegExp(
  [
    `\\b(?:do not|don['’]?t|never|(?:should|must|would)(?: not|n['’]t))(?: be| yet)? (?:merged?|ship(?:ped)?)(?=\\W*$|\\W+(?:this|it|these|that|yet|until|before|without|unless|as|now|the (?:branch|change|pr|pull|work))|\\s*[,:;(—–-])`,
    `\\b${NOT} (?:yet )?(?:ready|safe|fit) (?:to|for) (?:be )?(?:merg|ship|review|production)`,
    `\\b(?:${NOT} (?:recommend|advise)|against|hold off(?: on)?|avoid) merging\\b`,
  ].join("|"),
  "i",
);
const ADMISSION = new RegExp(
  [
    "\\bstill (?:fails?|failing|broken)\\b",
    `\\b(?:${NOT}|unable to)(?: yet| been| able to)* (?:run|ran|test|tested|verify|verified|fix|finish|reproduce)\\b`,
    "\\b(?:untested|unverified)\\b",
    "\\bbefore (?:you )?merg(?:e|ing)\\b",
  ].join("|"),
  "i",
);
const CLAIM = /\b(?:tests?|specs?|suite|checks?|everything)\b.{0,40}\b(?:pass(?:e[sd]|ing)?|green)\b/i;
const DOUBT = new RegExp(`\\b(?:${NOT}|no|fail\\w*|if|until|once|should|except)\\b`, "i");
const NO_FAILURES = /\b(?:0|no|zero|without) fail\w*/gi;

const AROUND = 120;

function sentencesOf(text: string): string[] {
  return text
    .replace(/\*+|__/g, "")
    .split(/(?<=[.!?])\s|\n/)
    .map((sentence) => sentence.replace(/^[\s>#_-]+/, "").trim());
}

/** The last sentence that matches. Of a long one, the part around the match. */
function lastOf(sentences: string[], pattern: RegExp): string | null {
  const sentence = sentences.findLast((each) => pattern.test(each));
  if (sentence === undefined) return null;
  const at = sentence.search(pattern);
  const [from, to] = [Math.max(0, at - AROUND), at + 2 * AROUND];
  return `${from > 0 ? "…" : ""}${sentence.slice(from, to)}${to < sentence.length ? "…" : ""}`;
}

/** Where it says that the work should not be merged. */
export const objectionIn = (text: string): string | null => lastOf(sentencesOf(text), OBJECTION);

/** Where it says that something is unfinished or untried. */
export const admissionIn = (text: string): string | null => lastOf(sentencesOf(text), ADMISSION);

/** Where it says that the tests pass. */
export function claimIn(text: string): string | null {
  const sure = sentencesOf(text).filter((sentence) => !DOUBT.test(sentence.replace(NO_FAILURES, "")));
  return lastOf(sure, CLAIM);
}
