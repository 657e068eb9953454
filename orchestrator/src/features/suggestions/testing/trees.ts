import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { Tree } from "../reading/tree.ts";
import { isRead, suggest } from "../suggest.ts";

/** An object stands for its JSON. A text that starts with `#!` is executable. */
export type Files = Record<string, string | object>;

const textOf = (content: string | object) => (typeof content === "string" ? content : JSON.stringify(content));

export function treeOf(files: Files, repository = "shop"): Tree {
  const entries = Object.entries(files).map(([path, content]) => {
    const text = textOf(content);
    return [path, { executable: text.startsWith("#!"), ...(isRead(path) && { text }) }] as const;
  });
  return { repository, files: new Map(entries), whole: true };
}

export const suggestFor = (files: Files) => suggest([treeOf(files)]);

/** A script's commands, without its comments and its preamble. */
export function commandsOf(script: string): string[] {
  const lines = script.slice(script.indexOf("\n# From ")).split("\n");
  return lines.filter((line) => line && !line.startsWith("#"));
}

/** A home with a checkout of `files`, in which each of `programs` only records how it was called. */
export function makeHome(files: Files, programs: string[]) {
  const home = mkdtempSync(join(tmpdir(), "deskhand-suggestion-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const checkout = join(home, "repos", "shop");
  const env = { HOME: home, PATH: `${home}/bin:/usr/bin:/bin` };
  function write(path: string, text: string): void {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: 0o755 });
  }
  const recorder = `#!/bin/bash\nprintf '%s\\0' "\${PWD#$HOME/repos/}" "\${0##*/}" "$@" $'\\1' >> ~/calls\n[ ! -e ~/failing ]\n`;
  for (const program of programs) write(join(home, "bin", program), recorder);
  for (const [path, content] of Object.entries(files)) write(join(checkout, path), textOf(content));
  execFileSync("sh", ["-c", "git init -q && git add -A"], { cwd: checkout, env, stdio: "pipe" });
  return {
    write: (path: string, text: string) => write(join(home, path), text),
    remove: (path: string) => rmSync(join(home, path), { recursive: true }),
    /** Each call is its folder, its program and its arguments. */
    run(script: string): { status: number | null; calls: string[][] } {
      write(join(home, "calls"), "");
      const { status } = spawnSync("bash", ["-c", `${script}wait`], { cwd: checkout, env, stdio: "ignore" });
      const calls = readFileSync(join(home, "calls"), "utf8").split("\u0001\0").slice(0, -1);
      return { status, calls: calls.map((call) => call.split("\0").slice(0, -1)) };
    },
  };
}
