import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createWorkspace, type WorkspaceOptions } from "../workspace.ts";

// Plain bare repositories stand for the git service here. `e2e/git.spec.ts` has the real one.

export const BRANCH = "feature/000001-work";
export const PLAN = "design/tasks/000001_work";
export const repository = (name: string) => ({
  name,
  url: `https://example.com/${name}`,
  baseBranch: "trunk",
  primary: name === "shop",
});

export function setUp(seed = "echo hello > README.md") {
  const root = mkdtempSync(join(tmpdir(), "deskhand-workspace-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const shell = (cwd: string, HOME: string) => (script: string) =>
    execFileSync("bash", ["-ec", script], {
      cwd,
      env: { PATH: process.env.PATH, HOME },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  writeFileSync(
    join(root, ".gitconfig"),
    "[user]\nname = Pat\nemail = pat@example.com\n[init]\ndefaultBranch = trunk\n",
  );
  const outside = shell(root, root);
  for (const name of ["shop", "lib"]) {
    outside(
      `git init --bare ${name}.git; git clone ${name}.git ${name}; cd ${name}; ${seed}; git add -A; git commit -m Begin; git push`,
    );
  }
  function volumeAt(home: string) {
    mkdirSync(home);
    const notices: string[] = [];
    const open = (change: Partial<WorkspaceOptions["assignment"]> = {}, gitUrl = root) =>
      createWorkspace({
        home,
        gitUrl,
        emit: (event) => event.type === "notice" && notices.push(event.text),
        assignment: {
          author: { name: 'Ada "A" O\\Neil', email: "ada@example.com" },
          repositories: [repository("shop")],
          branch: BRANCH,
          planFolder: PLAN,
          files: [],
          ...change,
        },
      });
    return {
      root,
      outside,
      home,
      notices,
      open,
      async start(change?: Parameters<typeof open>[0]) {
        const workspace = open(change);
        await workspace.prepare(async () => {});
        return workspace;
      },
      agent: (script: string) => shell(join(home, "repos/shop"), home)(script),
      planner: (script: string) => shell(join(home, "specs", PLAN), home)(script),
      served: (args: string) => outside(`git -C shop.git ${args}`),
      /** Commits to a branch from outside. */
      person: (branch: string, script: string) =>
        outside(
          `rm -rf pat; git clone -b ${branch} shop.git pat; cd pat; ${script}; git add -A; git commit -m Edit; git push`,
        ),
    };
  }
  let made = 0;
  return { ...volumeAt(join(root, "home")), another: () => volumeAt(join(root, `home-${++made}`)) };
}

export const commit = (file: string) => `echo ${file} > ${file}; git add -A; git commit -m ${file}`;
