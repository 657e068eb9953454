import { posix } from "node:path";
import type { OwnRun, ToolCall } from "@deskhand/protocol";

/** A command of the agent's, with the end of its output. */
export type Command = Pick<ToolCall, "title" | "status"> & { output: string };

/** Commands that check something, by a word in them. */
const CHECKING =
  /(^|[\s/:_-])(tests?|spec|lint|check|typecheck|build|verify|vet|clippy|tsc|pytest|unittest|vitest|jest|mocha|rspec|phpunit|playwright|eslint|ruff|mypy|tox|make|ctest)($|[\s.:_/-])/;
/** These look at files, move them or install them, whatever they name. */
const OTHER =
  /^(cat|ls|grep|rg|find|head|tail|sed|awk|wc|tee|diff|tree|echo|printf|git|mkdir|rm|mv|cp|cd|touch|chmod|which|command|curl|pkill|export|for|if|test +[-!])\b|^#|\s(install|add|--version|--help)($|\s)/;
/** How test runners sum up a bad run. */
const FAILING = /\b[1-9]\d* (failed|failing|failures?)\b|^\W{0,4}fail [1-9]|^ {0,8}(--- )?FAIL(ED)?\b/m;
const MAX_RUNS = 15;
const MAX_STEPS = 10;

/** A command as its simple commands, with the operator between each two. */
function wordsOf(command: string): string[] {
  return command
    .replaceAll("\\\n", " ")
    .replace(/<<-? ?["']?(\w+)["']?([^\n]*).*?(\n[ \t]*\1(?=\n|$)|$)/gs, "$2")
    .replace(/"[^"]*"|'[^']*'/g, (quoted) => quoted.replace(/[\s;&|]/g, "·"))
    .replace(/[\d&]?>[>&]? ?[^\s;&|]+/g, "")
    .trim()
    .split(/(&&|\|\|?|;|\n)/)
    .map((part) => part.replace(/[ \t]+/g, " ").replace(/^ | $/g, ""));
}

const isCheck = (part: string) => CHECKING.test(part) && !OTHER.test(part);

/** One simple command that checks something, and where, if a `cd` before it says so. */
interface Step {
  words: string;
  folder: string | undefined;
}

function stepsOf(command: string): Step[] {
  let folder: string | undefined;
  const steps: Step[] = [];
  for (const words of wordsOf(command)) {
    if (words.startsWith("cd ")) folder = posix.basename(words.slice(3));
    else if (isCheck(words)) steps.push({ words, folder });
  }
  return steps.slice(0, MAX_STEPS);
}

function includes(later: Step[], earlier: Step[]): boolean {
  const isWithin = (step: Step, wide: Step) =>
    `${step.words} `.startsWith(`${wide.words} `) && (!step.folder || !wide.folder || step.folder === wide.folder);
  return earlier.every((step) => later.some((wide) => isWithin(step, wide)));
}

/** Whether a run of `later` does all that `earlier` did, as `pytest` does for `pytest tests/cart.py`. */
export const covers = (later: string, earlier: string): boolean => includes(stepsOf(later), stepsOf(earlier));

function resultOf({ title, status, output }: Command): OwnRun["result"] {
  if (status === "running" || status === "interrupted") return "unfinished";
  const words = wordsOf(title);
  // After `npm test | tail` or `npm test; ls`, the exit status is another program's.
  const hidden = words.slice(words.findIndex(isCheck)).some((word) => ["|", "||", ";", "\n"].includes(word));
  if (!hidden) return status === "failed" ? "failed" : "succeeded";
  return FAILING.test(output) ? "failed" : "unclear";
}

/** The tests, linters and builds among these commands, oldest first, less those that were run again. */
export function ownRunsOf(commands: Command[]): OwnRun[] {
  let runs: (OwnRun & { steps: Step[] })[] = [];
  for (const command of commands) {
    const steps = stepsOf(command.title);
    if (steps.length === 0) continue;
    const result = resultOf(command);
    const standing = runs.filter(
      (run) => !includes(steps, run.steps) || (result === "unfinished" && run.result === "failed"),
    );
    runs = [...standing, { command: command.title, result, steps }].slice(-MAX_RUNS);
  }
  return runs.map(({ command, result }) => ({ command, result }));
}
