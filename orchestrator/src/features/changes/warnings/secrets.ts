import { type Edit, type Finding, onLines, some } from "./edit.ts";

// Every repetition has a bound, since the text is untrusted. A pattern's first group, if any, is the secret itself.

/** Credentials that their issuers made recognisable. */
const ISSUED: [what: string, pattern: RegExp, isReal?: (value: string) => boolean][] = [
  [
    "a private key",
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn]|["'+]|[\w-]{1,20}: [^\n]{1,80}\n){1,40}([A-Za-z\d+/]{40,200})/g,
  ],
  ["an AWS access key", /\bA[KS]IA[A-Z\d]{16}\b/g],
  ["an AWS secret key", /secret_?access_?key["' ]{0,3}[:=]["' ]{0,3}([A-Za-z\d+/]{40})(?![\w+/])/gi],
  ["an Azure storage key", /\bAccountKey=([A-Za-z\d+/]{86}==)/g],
  ["a GitHub token", /\b(?:gh[pousr]_[A-Za-z\d]{36,80}|github_pat_\w{60,100})/g],
  ["a GitLab token", /\bgl(?:pat|rt|dt)-[\w-]{20,100}/g],
  ["an Anthropic key", /\bsk-ant-[a-z]{3,5}\d\d-[\w-]{40,200}/g],
  ["an OpenAI key", /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{40,250}|[A-Za-z\d]{48}\b)/g],
  ["an OpenRouter key", /\bsk-or-v1-[\da-f]{64}/g],
  ["a Google key", /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28})(?![\w-])/g],
  ["a Hugging Face token", /\bhf_[A-Za-z]{34}\b/g],
  ["a Slack token", /\b(?:xox[abprs]|xapp)-\d{1,15}-[A-Za-z\d-]{20,150}/g],
  ["a Slack webhook", /hooks\.slack\.com\/services\/T\w{6,14}\/B\w{6,14}\/(\w{20,40})/g],
  ["a Stripe key", /\b[sr]k_live_[A-Za-z\d]{20,250}/g],
  ["a SendGrid key", /\bSG\.[\w-]{22}\.[\w-]{43}/g],
  ["an npm token", /\bnpm_[A-Za-z\d]{36}\b/g],
  ["a PyPI token", /\bpypi-AgE[\w-]{50,300}/g],
];

/** Known only by where they stand, so they count only outside tests and examples. */
const GUESSED: typeof ISSUED = [
  [
    "a password in a URL",
    /:\/\/[\w.%-]{0,64}:([\w.%!~+=-]{8,128})@(?!localhost|127\.|(?:[\w-]{1,63}\.){0,5}(?:example|test|invalid)\b)[\w-]{1,63}\./g,
    (value) => /\d/.test(value),
  ],
  [
    "a password or key",
    /(?:secret|password|passwd|token|(?:api|secret|private|access)[_-]?key)["']?(?: {0,3}(?::=|=>|[:=]) {0,3}["']|=|: )([\w+/=!@#%^&*-]{16,200})(?=["']|$)/gim,
    looksRandom,
  ],
];

const SAMPLES =
  /(^|[/._-])(tests?|testing|specs?|e2e|fixtures?|testdata|mocks?|examples?|samples?)[/._-]|\.(example|sample|md)$/i;
const PLACEHOLDER = /example|placeholder|redacted|change_?me|your[_-]|dummy|xxxxx|00000000/i;

/** Words and names seldom change between letters and digits, or from one case to the other. */
function looksRandom(value: string): boolean {
  const count = (pattern: RegExp) => value.match(pattern)?.length ?? 0;
  return count(/[a-z](?=\d)|\d(?=[a-z])/gi) >= 4 || count(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) * 3 > value.length;
}

const MAX_MATCHES = 1000;

interface Secret {
  what: string;
  value: string;
  at: number;
}

function secretsIn(text: string, guessing: boolean): Secret[] {
  const found = new Map<string, Secret>();
  for (const [what, pattern, isReal] of guessing ? [...ISSUED, ...GUESSED] : ISSUED) {
    for (const match of text.matchAll(pattern)) {
      const value = match[1] ?? match[0];
      if (found.size >= MAX_MATCHES) break;
      if (found.has(value) || PLACEHOLDER.test(value) || new Set(value).size < 8) continue;
      if (!isReal || isReal(value)) found.set(value, { what, value, at: match.index });
    }
  }
  return [...found.values()];
}

/** For the little of a file that a warning quotes, such as a test's name. */
export const withoutSecrets = (text: string): string =>
  [...ISSUED, ...GUESSED].reduce((rest, [, pattern]) => rest.replace(pattern, "…"), text);

/** One that the edits only move was there already, and is not reported. */
export function addedSecrets(edits: Edit[]): Finding[] {
  const added = edits.flatMap(({ path, after }) => {
    const secrets = secretsIn(after ?? "", !SAMPLES.test(path));
    return after && secrets.length > 0 ? [{ path, after, secrets }] : [];
  });
  if (added.length === 0) return [];
  const known = new Set(edits.flatMap(({ before }) => secretsIn(before ?? "", true).map(({ value }) => value)));
  return added.flatMap(({ path, after, secrets }) => {
    const fresh = secrets.filter(({ value }) => !known.has(value)).sort((a, b) => a.at - b.at);
    if (fresh.length === 0) return [];
    let [line, from] = [1, 0];
    const lines = fresh.map(({ at }) => {
      line += after.slice(from, at).split("\n").length - 1;
      from = at;
      return line;
    });
    const what = some([...new Set(fresh.map(({ what }) => what))]);
    const text = `This looks like ${what}, ${onLines([...new Set(lines)])}. Revoke whatever is real.`;
    return [{ kind: "secret", path, text }];
  });
}
