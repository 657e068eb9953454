import { expect } from "@playwright/test";
import { said, turn } from "./agents.ts";
import type { TestTask } from "./task.ts";

/** The files with their modes, the index, and git's other state. It names no commit, since a rewind may add one. */
const STATE = `export GIT_OPTIONAL_LOCKS=0; git branch --format='%(HEAD) %(refname)'; git tag; git stash list --format=%s
  git rev-parse 'HEAD^{tree}'; git ls-files --stage; git status --short --untracked-files=all
  git ls-files -z --cached --others --exclude-standard | xargs -0 -I{} sh -c 'stat -c "%a %N" "$1" && cat "$1"' sh {} 2>&1
  cd; grep -r '' scratch outputs specs/design | sort; true`;

export const stateOf = (task: TestTask): Promise<string> => task.sh(STATE);

/** Leaves something of each kind: a commit, and staged, unstaged, untracked and loose files. */
export const firstWork = [
  "$ echo one > kept.txt && echo one > doomed.txt && echo '*.log' > .gitignore && git add . && git commit -qm One",
  "$ echo staged > README.md && git add README.md && echo unstaged >> README.md && echo draft > draft.txt",
  "$ echo first > ~/scratch/note && echo early-$((6 * 7))",
].join("\n");

/** Changes all of that, and adds more. */
export const laterWork = [
  "$ echo two > kept.txt && chmod +x kept.txt && git rm -q doomed.txt && git add . && git commit -qm Two && git tag two",
  "$ echo stashed > kept.txt && git stash -q && git branch side && mkdir new && echo a > new/a && git add new && echo b > new/b",
  "$ echo second > ~/scratch/note && echo more > ~/scratch/more && echo noise > build.log && echo late-$((6 * 7))",
].join("\n");

/** Which of the two the agent's own conversation holds. It takes a turn. */
export async function recalled(task: TestTask): Promise<string[]> {
  const reply = said(await turn(task, "@recall early-42", "@recall late-42"));
  const answers = [...reply.matchAll(/(A|No) tool has told me `(\w+)-42`/g)];
  if (answers.length !== 2) throw new Error(`The agent did not answer both: ${reply}`);
  return answers.flatMap(([, known, word = ""]) => (known === "A" ? word : []));
}

export const rewind = (task: TestTask, before: number) =>
  task.server.json("task", "rewind", task.id, "--before", `${before}`);
export const undo = (task: TestTask) => task.server.json("task", "rewind", task.id, "--undo");
export const refusalOf = async (task: TestTask, ...flags: string[]) => {
  const { code, stderr } = await task.server.cli(["task", "rewind", task.id, ...flags]);
  expect(code).toBe(1);
  return stderr;
};
