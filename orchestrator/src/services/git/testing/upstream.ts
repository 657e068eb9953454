import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** A file's text, a submodule's commit, or null to delete it. */
export type Files = Record<string, string | { submodule: string } | null>;

/** A bare repository that stands for one on a host, and the people who push to it. */
export interface TestUpstream {
  path: string;
  git(...args: string[]): Promise<string>;
  /** Commits on top of the branch. `onto` starts it elsewhere, as a force-push would; null starts a new history. */
  commit(branch: string, files: Files, options?: { message?: string; onto?: string | null }): Promise<string>;
  head(branch: string): Promise<string | null>;
  read(branch: string, path: string): Promise<string | null>;
  /** Stores content in Git LFS, and returns the pointer to commit. */
  largeFile(content: string): Promise<string>;
  /** Sets the `pre-receive` hook's shell commands. */
  onPush(script: string): Promise<void>;
}

/** Git as a person runs it, hooks and all, with none of this machine's settings. Returns the untrimmed output. */
export function plainGit(folder: string, args: string[], { input = "", home = folder } = {}): Promise<string> {
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LC_ALL: "C",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_EDITOR: "true",
  };
  const identity = ["-c", "user.name=Pat", "-c", "user.email=pat@example.com", "-c", "safe.directory=*"];
  return new Promise((resolve, reject) => {
    const child = execFile("git", [...identity, ...args], { cwd: folder, env, maxBuffer: 1e8 }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

export function largeFilePath(repository: string, oid: string): string {
  return join(repository, "lfs", "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
}

/** With `files: null`, the repository is empty. */
export async function makeUpstream(
  path: string,
  {
    branch = "main",
    files = { "README.md": "hello\n" },
    format = "sha1",
  }: { branch?: string; files?: Files | null; format?: string } = {},
): Promise<TestUpstream> {
  await mkdir(path, { recursive: true });
  const git = async (...args: string[]) => (await plainGit(path, args)).trim();
  await git("init", "--bare", `--initial-branch=${branch}`, `--object-format=${format}`);
  const head = (name: string) => git("rev-parse", "--verify", `refs/heads/${name}`).catch(() => null);

  const upstream: TestUpstream = {
    path,
    git,
    head,
    read: (name, file) => plainGit(path, ["show", `refs/heads/${name}:${file}`]).catch(() => null),
    async commit(name, changes, { message = "Change things", onto } = {}) {
      const parent = onto === undefined ? await head(name) : onto;
      const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}`;
      const edits = Object.entries(changes).map(([file, content]) => {
        const quoted = JSON.stringify(file);
        if (content === null) return `D ${quoted}`;
        if (typeof content !== "string") return `M 160000 ${content.submodule} ${quoted}`;
        return `M ${content.startsWith("#!") ? 100755 : 100644} inline ${quoted}\n${data(content)}`;
      });
      const script = [
        `commit refs/heads/${name}`,
        "committer Pat <pat@example.com> now",
        data(message),
        ...(parent ? [`from ${parent}`] : []),
        ...edits,
      ];
      await plainGit(path, ["fast-import", "--quiet", "--force", "--date-format=now"], {
        input: `${script.join("\n")}\n`,
      });
      return git("rev-parse", `refs/heads/${name}`);
    },
    async largeFile(content) {
      const oid = createHash("sha256").update(content).digest("hex");
      await mkdir(dirname(largeFilePath(path, oid)), { recursive: true });
      await writeFile(largeFilePath(path, oid), content);
      return `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${Buffer.byteLength(content)}\n`;
    },
    onPush: (script) => writeFile(join(path, "hooks", "pre-receive"), `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
  };
  if (files) await upstream.commit(branch, files, { message: "Begin" });
  return upstream;
}
