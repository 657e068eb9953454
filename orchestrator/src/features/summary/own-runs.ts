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
const FAILING = /\b[1-9]\d* (failed|failing|failures?)\b|^\W*fail [1-9]|^\s*(--- )?FAIL(ED)?\b/m;
const MAX_RUNS = 15;

/** A command as its simple commands, with the operator between each two. */
function wordsOf(command: string): string[] {
  return command
    .replaceAll("\\\n", " ")
    .replace(/<<-?\s*["']?(\w+)["']?([^\n]*)\n.*?(\n\s*\1(?=\n|$)|$)/gs, "$2")
    .replace(/"[^"]*"|'[^']*'/g, (quoted) => quoted.replace(/[\s;&|]/g, "·"))
    .replace(/[\d&]?>[>&]? ?[^\s;&|]+/g, "")
    .trim()
    .split(/(&&|\|\|?|;|\n)/)
    .map((part) => part.replace(/[ \t]+/g, " ").replace(/^ | $/g, ""));
}

const isCheck = (part: string) => CHECKING.test(part) && !OTHER.test(part);
const checksIn = (command: string) => wordsOf(command).filter(isCheck);

/** Whether a run of `later` does all that `earlier` did, as `pytest` does for `pytest tests/cart.py`. */
export function covers(later: string, earlier: string): boolean {
  const done = checksIn(later);
  return checksIn(earlier).every((part) => done.some((other) => `${part} `.startsWith(`${other} `)));
}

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
  let runs: OwnRun[] = [];
  for (const command of commands.filter(({ title }) => checksIn(title).length > 0)) {
    const run = { command: command.title, result: resultOf(command) };
    const isOutdated = (earlier: OwnRun) =>
      covers(run.command, earlier.command) && (run.result !== "unfinished" || earlier.result !== "failed");
    runs = [...runs.filter((earlier) => !isOutdated(earlier)), run].slice(-MAX_RUNS);
  }
  return runs;
}
