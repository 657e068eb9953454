import { writeFile } from "node:fs/promises";
import { accessApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import type { Check } from "../../../host/doctor/check.ts";
import { confirm } from "../../client/input.ts";
import type { Context } from "../console/context.ts";

export function addInstallation(program: Command, { output, show, settings }: Context): void {
  program
    .command("serve")
    .description("Run the server until Ctrl-C")
    .option("--no-open", "do not open the sign-in link in a browser at the first start")
    .action(async ({ open }: { open: boolean }) => {
      const { serve } = await import("../../server/serve.ts");
      await serve(settings(), { open });
    });

  program
    .command("login")
    .description("Print a fresh link that signs the first administrator in")
    .action(() => show(accessApi.link, {}, ({ url }) => url));

  program
    .command("doctor")
    .description("Check what Deskhand needs, and name each remedy")
    .option("--report [file]", "also write the findings, with no secret, to a file for a bug report")
    .action(async (options: { report?: string | true }) => {
      const { runDoctor } = await import("../../../host/doctor/doctor.ts");
      const report = await runDoctor(settings());
      output.result(report, ({ checks }) => checks.map(describeCheck).join("\n"));
      if (options.report) {
        const { reportOf } = await import("../../../host/doctor/report.ts");
        const file = options.report === true ? "deskhand-report.txt" : options.report;
        await writeFile(file, reportOf(report, process.env));
        output.tell(`Wrote ${file}.`);
      }
      const failed = report.checks.filter(({ ok }) => !ok);
      if (!report.ok) throw new UserError("not_ready", failed.map(describeFault).join(" "));
    });

  program
    .command("forget-engine")
    .description("Let the next start use another engine or cluster. Sandboxes stay behind in the old one")
    .option("--yes", "do not ask")
    .action(async (options: { yes?: boolean }) => {
      const { describeEngine, forgetEngine, rememberedEngine } = await import("../../../host/setup/engine-memory.ts");
      const { home } = settings();
      const known = rememberedEngine(home);
      if (known) {
        await confirm(
          `leave behind the sandboxes in ${describeEngine(known)}, with work that no checkpoint holds`,
          options,
        );
        await forgetEngine(home);
      }
      output.result({ forgotten: known?.place ?? null }, () => "The next start uses the engine that it finds.");
    });
}

function describeCheck({ name, ok, detail, remedy }: Check): string {
  return `${ok ? "ok  " : "FAIL"}  ${name}: ${detail}${remedy ? `\n      ${remedy}` : ""}`;
}

function describeFault({ detail, remedy }: Check): string {
  return `${detail.replace(/\.?$/, ".")} ${remedy ?? ""}`;
}
