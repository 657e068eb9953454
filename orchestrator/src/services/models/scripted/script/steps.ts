import * as z from "zod";

export type Phase = "planning" | "implementing";

/** A step that is one call of one of the agent's tools. */
export type Action =
  | { kind: "shell"; command: string }
  | { kind: "write"; path: string; content: string }
  | { kind: "edit"; path: string; before: string; after: string }
  | { kind: "tool"; name: string; input: Record<string, unknown> };

export type Step =
  | Action
  | { kind: "say"; text: string; seconds: number }
  | { kind: "fail"; status: number }
  | { kind: "look" }
  | { kind: "recall"; text: string }
  | { kind: "cut" }
  | { kind: "length"; times: number }
  | { kind: "hang" };

export interface ScriptLine {
  /** Counted from 1. */
  line: number;
  /** Null runs in any stage. */
  phase: Phase | null;
  /** It runs only once the agent has been told this, after the message that holds it. */
  awaits?: string;
  step: Step;
}

export type Script = { steps: ScriptLine[] } | { malformed: { line: number; source: string; usage: string } };

interface Keyword {
  usage: string;
  read(rest: string): Step | { kind: "stage"; phase: Phase } | { kind: "when"; text: string } | undefined;
}

const MAX_SLOW_SECONDS = 3600;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const PATH = String.raw`${QUOTED}|[^\s"]\S*`;

function json<T>(schema: z.ZodType<T>, text: string): T | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

/** A path, which may be bare, and then `count` JSON strings. */
function pathAndStrings(rest: string, count: number): (string | undefined)[] {
  const match = new RegExp(`^(${PATH})${String.raw`\s+(${QUOTED})`.repeat(count)}$`, "s").exec(rest);
  return (match?.slice(1) ?? []).map((word) => (word.startsWith('"') ? json(z.string(), word) : word));
}

function firstWord(text: string): [string, string] {
  const [word = ""] = text.split(/\s/, 1);
  return [word, text.slice(word.length).trim()];
}

/** A step is one line, so `\n` stands for a line break. */
const unfold = (text: string) => text.replaceAll("\\n", "\n");

const keywords = new Map<string, Keyword>(
  Object.entries({
    "@write": {
      usage: '@write PATH "content as a JSON string"',
      read(rest) {
        const [path, content] = pathAndStrings(rest, 1);
        return path && content !== undefined ? { kind: "write", path, content } : undefined;
      },
    },
    "@edit": {
      usage: '@edit PATH "old text" "new text"',
      read(rest) {
        const [path, before, after] = pathAndStrings(rest, 2);
        return path && before && after !== undefined ? { kind: "edit", path, before, after } : undefined;
      },
    },
    "@tool": {
      usage: '@tool NAME {"argument": "value"}',
      read(rest) {
        const [name, text] = firstWord(rest);
        const input = json(z.record(z.string(), z.unknown()), text || "{}");
        return /^[\w.-]+$/.test(name) && input ? { kind: "tool", name, input } : undefined;
      },
    },
    "@ask": {
      usage: "@ask QUESTION",
      read: (question) => (question ? { kind: "tool", name: "ask_person", input: { question } } : undefined),
    },
    "@say": {
      usage: "@say MARKDOWN",
      read: (rest) => (rest ? { kind: "say", text: unfold(rest), seconds: 0 } : undefined),
    },
    "@slow": {
      usage: `@slow SECONDS TEXT, with at most ${MAX_SLOW_SECONDS} seconds`,
      read(rest) {
        const [word, text] = firstWord(rest);
        const seconds = Number(word);
        const valid = text && seconds >= 0 && seconds <= MAX_SLOW_SECONDS;
        return valid ? { kind: "say", text: unfold(text), seconds } : undefined;
      },
    },
    "@fail": {
      usage: "@fail STATUS, from 400 to 599",
      read: (rest) => (/^[45]\d\d$/.test(rest) ? { kind: "fail", status: Number(rest) } : undefined),
    },
    "@look": { usage: "@look", read: (rest) => (rest ? undefined : { kind: "look" }) },
    "@recall": { usage: "@recall TEXT", read: (text) => (text ? { kind: "recall", text } : undefined) },
    "@cut": { usage: "@cut", read: (rest) => (rest ? undefined : { kind: "cut" }) },
    "@length": {
      usage: "@length, or @length TIMES",
      read: (rest) => (/^\d*$/.test(rest) ? { kind: "length", times: rest ? Number(rest) : Infinity } : undefined),
    },
    "@hang": { usage: "@hang", read: (rest) => (rest ? undefined : { kind: "hang" }) },
    "@when": { usage: "@when TEXT", read: (text) => (text ? { kind: "when", text } : undefined) },
    "@stage": {
      usage: "@stage planning, or @stage implementing",
      read: (phase) => (phase === "planning" || phase === "implementing" ? { kind: "stage", phase } : undefined),
    },
  } satisfies Record<string, Keyword>),
);

/** The steps in one message. Every other line is prose, `@someone` included. */
export function readScript(message: string): Script {
  const steps: ScriptLine[] = [];
  let phase: Phase | null = null;
  let gate: Pick<ScriptLine, "awaits"> = {};
  for (const [index, source] of message.split(/\r\n|\r|\n/).entries()) {
    const line = index + 1;
    const [word, rest] = firstWord(source);
    if (source.startsWith("$ ") && rest) {
      steps.push({ line, phase, ...gate, step: { kind: "shell", command: source.slice(2) } });
      continue;
    }
    const keyword = keywords.get(word);
    if (!keyword) continue;
    const step = keyword.read(rest);
    if (!step) return { malformed: { line, source, usage: keyword.usage } };
    if (step.kind === "stage") phase = step.phase;
    else if (step.kind === "when") gate = { awaits: step.text };
    else steps.push({ line, phase, ...gate, step });
  }
  return { steps };
}
