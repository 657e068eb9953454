import { tmpdir } from "node:os";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { collect, GitError, runGit, streamGit } from "./run.ts";

test("a silent failure is a failure", async () => {
  await expect(runGit(tmpdir(), ["check-ref-format", "a..b"])).rejects.toMatchObject({ exitCode: 1, stderr: "" });
});

test("empty input is ended, not left open", async () => {
  expect(await runGit(tmpdir(), ["hash-object", "--stdin"], { input: "" })).toMatch(/^e69de29/);
});

test("output waits for a reader that comes after git has exited", async () => {
  const { stdout, done } = streamGit(tmpdir(), ["version"]);
  await done;
  expect(await text(stdout)).toMatch(/^git version/);
});

test("git is stopped by a timeout, and by a reader that goes away", async () => {
  const waiting = (timeoutMs?: number) =>
    streamGit(tmpdir(), ["hash-object", "--stdin"], { input: new PassThrough(), timeoutMs });
  await expect(waiting(1).done).rejects.toThrow("timed out");
  const abandoned = waiting();
  abandoned.stdout.destroy();
  await expect(abandoned.done).rejects.toThrow("cancelled");
});

test("a missing folder is an error in both forms", async () => {
  const folder = `${tmpdir()}/deskhand-no-such-folder`;
  await expect(runGit(folder, ["version"])).rejects.toThrow(GitError);
  await expect(collect(streamGit(folder, ["version"]))).rejects.toThrow(GitError);
});
