import { checkApi, type ProjectSettings } from "@deskhand/protocol";
import { expect } from "@playwright/test";
import type { TestTask } from "./task.ts";

export const COMMIT = "git commit -qam Work";

export const withChecks = (checks: Record<string, string>, more: Partial<ProjectSettings> = {}) => ({
  checks: Object.entries(checks).map(([name, command]) => ({ name, command })),
  ...more,
});

/** What Deskhand has sent the agent. */
export async function handedBack(task: TestTask): Promise<string[]> {
  return (await task.thread()).flatMap((entry) =>
    entry.kind === "message" && entry.author === "deskhand" ? entry.text : [],
  );
}

export async function logOf({ server, id }: TestTask, check: string, base = false): Promise<string> {
  return (await server.api.call(checkApi.log, { task: id, check, query: { base } })).text;
}

/** Waits for a check's log to match, and returns the match. */
export async function logged(task: TestTask, check: string, pattern: RegExp): Promise<string> {
  let found: string | undefined;
  await expect(async () => {
    found = pattern.exec(await logOf(task, check))?.[0];
    expect(found).toBeDefined();
  }).toPass({ timeout: 180_000 });
  return found ?? "";
}

/** The containers of a task's server, other than the task's own. */
export async function otherContainers(task: TestTask): Promise<string[]> {
  const { server } = task;
  const all = await server.docker(
    "ps",
    "-aq",
    "--no-trunc",
    "--filter",
    `label=deskhand.installation=${server.installationId}`,
  );
  const { runtimeId } = (await task.show()).sandbox;
  return all.split("\n").filter((id) => id && id !== runtimeId);
}
