import { expect, test } from "vitest";
import { commit, setUp } from "./testing/volume.ts";

const ASKED = `Requested-by: Zoë "Z" $(touch pwned) \`id\` O\\Neil; #1 <zoe@example.com>`;
const credited = {
  author: { name: "Zoë", email: "zoe@example.com" },
  trailers: [ASKED, "Deskhand-Task: t1"],
};
const TRAILERS = `${ASKED}\nDeskhand-Task: t1`;
const LAST = "git log -1 --format='%an: %B'";

test("a commit in a spare's checkout names the person and the task once, however it is made", async () => {
  const { open, start, agent } = setUp();
  await open({ branch: null, planFolder: null }).ground();
  await start(credited);
  agent(`${commit("a")} --no-verify; git commit --amend --no-edit`);
  expect(agent(LAST)).toBe(`Zoë: a\n\n${TRAILERS}`);
  expect(agent("git status --porcelain")).toBe("");

  agent("git checkout -qb side HEAD~; git commit --allow-empty -m Side -m --- -m More");
  expect(agent(LAST)).toContain(`Side\n\n---\n\nMore\n\n${TRAILERS}`);
  agent("git checkout -q -; git merge --no-edit side");
  expect(agent(LAST)).toContain(`\n\n${TRAILERS}`);
  expect(() => agent("GIT_EDITOR=true git commit --allow-empty")).toThrow("empty commit message");
  expect(() => agent("git commit --allow-empty -m ''")).toThrow("empty commit message");
});

test("other people's commits, other repositories and the project's own hooks are left alone", async () => {
  const { start, agent, person } = setUp();
  await start(credited);
  person("trunk", "echo theirs > theirs");
  agent(`${commit("a")}; git fetch -q; git cherry-pick origin/trunk`);
  expect(agent(LAST)).toBe("Pat: Edit");
  expect(agent(`git init -q ~/other; cd ~/other; git commit -q --allow-empty -m b; ${LAST}`)).toBe("Zoë: b");

  agent("echo 'echo Own >> $1' > .git/hooks/prepare-commit-msg");
  await start(credited);
  agent(commit("c"));
  expect(agent(LAST)).toBe("Zoë: c\nOwn");
});

test("with nobody to credit, commits are as the agent words them", async () => {
  const { start, agent } = setUp();
  await start(credited);
  await start({ author: credited.author });
  agent(commit("a"));
  expect(agent(LAST)).toBe("Zoë: a");
});
