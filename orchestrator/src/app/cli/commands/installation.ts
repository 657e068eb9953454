import { accessApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import type { Check } from "../../../host/doctor/check.ts";
import type { Context } from "../console/context.ts";

export function addInstallation(program: Command, { output, show, settings }: Context): void {
  program
    .command("serve")
    .description("Run the server until Ctrl-C")
    .action(async () => {
      const { serve } = await import("../../server/serve.ts");
      await serve(settings());
    });

  program
    .command("login")
    .description("Print a fresh link that signs the first administrator in")
    .action(() => show(accessApi.link, {}, ({ url }) => url));

  program
    .command("doctor")
    .description("Check what Deskhand needs, and name each remedy")
    .action(async () => {
      const { runDoctor } = await import("../../../host/doctor/doctor.ts");
      const report = await runDoctor(settings());
      output.result(report, ({ checks }) => checks.map(describeCheck).join("\n"));
      const failed = report.checks.filter(({ ok }) => !ok);
      if (!report.ok) throw new UserError("not_ready", failed.map(describeFault).join(" "));
    });
}

function describeCheck({ name, ok, detail, remedy }: Check): string {
  return `${ok ? "ok  " : "FAIL"}  ${name}: ${detail}${remedy ? `\n      ${remedy}` : ""}`;
}

function describeFault({ detail, remedy }: Check): string {
  return `${detail.replace(/\.?$/, ".")} ${remedy ?? ""}`;
}
