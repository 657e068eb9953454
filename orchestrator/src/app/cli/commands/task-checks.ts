import { setTimeout as delay } from "node:timers/promises";
import { type CheckLog, checkApi, describeResult, isPending, type TaskCheck } from "@deskhand/protocol";
import { type Command, Option } from "commander";
import { UserError } from "../../../base/errors.ts";
import type { Context } from "../console/context.ts";
import { harmless } from "../console/harmless.ts";
import { listOr } from "../console/output.ts";
import { waitForTask } from "../console/wait.ts";

const LOOK_AGAIN_MS = 500;

interface Flags {
  run?: boolean;
  send?: boolean;
  log?: string;
  base?: boolean;
}

function describeChecks(checks: TaskCheck[]): string {
  return listOr(
    "Nothing has been checked: the project has no checks, or the task has no commits yet.",
    ["CHECK", "COMMIT", "RESULT", ""],
    checks.map((check) => [check.name, check.commit.slice(0, 12), describeResult(check), check.reason ?? ""]),
  );
}

/** Prints the log as it grows, until the check has ended. */
async function followLog({ output, server }: Context, task: string, check: string, base?: boolean): Promise<void> {
  const read = (seen?: CheckLog) =>
    server().call(checkApi.log, { task, check, query: { base, run: seen?.run ?? undefined, end: seen?.end } });
  if (output.isJson()) return output.result(await read(), () => "");
  for (let log = await read(); ; log = await read(log)) {
    process.stdout.write(harmless(log.text));
    if (log.running) await delay(LOOK_AGAIN_MS);
    else if (log.run !== null) return;
    else
      return output.tell(
        base ? "It has no log on the base branch, where only a failed check is tried." : "It has no log.",
      );
  }
}

export function addChecks(task: Command, context: Context): void {
  const { output, server, show } = context;
  task
    .command("checks <id>")
    .description("List the results of the project's checks on the task's commit")
    .option("--run", "run them again, and wait for the results")
    .addOption(new Option("--send", "send those that failed to the agent").conflicts("run"))
    .addOption(
      new Option("--log <name>", "print this check's log, and follow it while it runs").conflicts(["run", "send"]),
    )
    .option("--base", "with --log, the log of its run on the base branch")
    .action(async (id: string, { run, send, log, base }: Flags) => {
      if (log !== undefined) return followLog(context, id, log, base);
      if (base) throw new UserError("usage", "--base goes with --log.");
      if (send) return show(checkApi.send, { task: id }, () => "Sent the failed checks to the agent.");
      if (!run) return show(checkApi.list, { task: id }, describeChecks);
      await server().call(checkApi.run, { task: id });
      const { checks } = await waitForTask(context, id, {
        everySeconds: 1,
        until: ({ checks }) => !checks.some(isPending),
      });
      output.result(checks, describeChecks);
    });
}
