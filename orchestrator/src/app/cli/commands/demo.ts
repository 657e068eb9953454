import { changeApi, installationApi, shortId, summaryApi, type Task } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { runningServer } from "../../client/server.ts";
import { type Context, pagesUrl } from "../console/context.ts";
import { describeSandbox, indented } from "../console/describe.ts";
import { oneLine } from "../console/harmless.ts";
import { table } from "../console/output.ts";
import { threadAfter } from "../console/pages.ts";
import { waitForTask } from "../console/wait.ts";
import { wallUrl } from "./task-compare.ts";
import { describeVerdict } from "./task-summary.ts";

export function addDemo(program: Command, context: Context): void {
  program
    .command("demo")
    .description("Watch an agent fix the example project, on the scripted model")
    .option("--wall", "fill the wall with four tasks at different stages")
    .action(async ({ wall }: { wall?: boolean }) => {
      const run = wall ? fillWall : runDemo;
      const settings = context.settings();
      if ((settings.url && settings.token) || runningServer(settings.home)) return run(context);
      await serveDemo(context, run);
    });
}

async function serveDemo(context: Context, run: (context: Context) => Promise<void>): Promise<void> {
  const { serve } = await import("../../server/serve.ts");
  let failure: unknown;
  const stop = (error: unknown) => {
    failure = error;
    process.emit("SIGTERM");
  };
  await serve(context.settings(), {
    print: context.output.tell,
    onReady: () => run(context).then(() => context.output.tell("\nThe server keeps running. Ctrl-C stops it."), stop),
  });
  if (failure) throw failure;
}

async function fillWall(context: Context): Promise<void> {
  await context.show(installationApi.demoWall, { body: {} }, (tasks) => {
    const started = table(tasks.map(({ id, title }) => [id, title]));
    return `${started}\n\nWatch them at ${wallUrl(context, tasks)} ("deskhand login" signs you in).`;
  });
}

async function runDemo(context: Context): Promise<void> {
  const { output, server } = context;
  const { id, title } = await server().call(installationApi.demo, { body: {} });
  output.tell(`Started "${oneLine(title)}" on the scripted model.`);
  output.tell(`Watch it at ${pagesUrl(context)}/tasks/${id} ("deskhand login" signs you in).\n`);
  const task = await waitForTask(context, id, output.isJson() ? {} : { everySeconds: 1, onTask: narrator(context) });
  if (task.sandbox.state === "failed" || task.needs?.kind === "failure") {
    throw new UserError("demo_failed", `The demo did not finish: ${task.needs?.text ?? task.sandbox.reason}`);
  }
  if (output.isJson()) output.result(task, () => "");
  else output.tell(`\n${await describeOutcome(context, task)}`);
}

/** Tells each step of the sandbox and each action of the agent, once. */
function narrator({ output, server }: Context): (task: Task) => Promise<void> {
  let step = "";
  let told = 0;
  return async (task) => {
    const now = describeSandbox(task.sandbox);
    if (now !== step) output.tell(`  Sandbox ${oneLine(now)}`);
    step = now;
    const entries = await threadAfter(server(), task.id, told);
    // The newest entry may still be growing.
    for (const entry of task.working ? entries.slice(0, -1) : entries) {
      if (entry.kind === "tool") output.tell(`  > ${oneLine(entry.tool.title)}`);
      if (entry.kind === "reply" || entry.kind === "notice") output.tell(indented(entry.text));
      if (entry.kind === "message" && entry.author === "deskhand") output.tell(`  ${entry.text.split("\n", 1)[0]}`);
      told = entry.seq;
    }
  };
}

async function describeOutcome({ server }: Context, task: Task): Promise<string> {
  const { repositories } = await server().call(changeApi.list, { task: task.id });
  const commits = repositories.flatMap(({ repository, head, files }) => {
    const committed = files.filter(({ uncommitted }) => !uncommitted);
    if (!head || committed.length === 0) return [];
    const rows = committed.map(({ path, additions, deletions }) => [path, `+${additions}`, `-${deletions}`]);
    return `Committed ${shortId(head)} on ${task.branch} in ${repository}:\n${table(rows).replace(/^/gm, "  ")}`;
  });
  if (commits.length === 0)
    return `Nothing is committed yet. ${task.needs?.text ?? ""}\nSee: deskhand task thread ${task.id}`;
  const verdict = describeVerdict(await server().call(summaryApi.show, { task: task.id }));
  const next = Object.entries({ "Read it:": "diff", "Try it:": "ports", "Merge it:": "merge" });
  const steps = table(next.map(([label, command]) => [label, `deskhand task ${command} ${task.id}`]));
  return [commits.join("\n"), verdict, steps].join("\n\n");
}
