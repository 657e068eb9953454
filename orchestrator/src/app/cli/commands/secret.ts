import { type Secret, secretApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { readSecret } from "../../client/credential.ts";
import { collect, confirm } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { listOr } from "../console/output.ts";

export function addSecret(program: Command, { show }: Context): void {
  const command = program.command("secret").description("Keep secrets that agents can use on one host, but not read");

  command
    .command("set <project> <name>")
    .description(secretApi.set.summary)
    .option("--host <host>", "a host that may receive it; repeat for more", collect)
    .option("--value-file <file>", "its value; - reads standard input")
    .action(async (project: string, secret: string, { host, valueFile }: { host?: string[]; valueFile?: string }) => {
      const body = { hosts: host, value: valueFile && (await readSecret(valueFile)) };
      await show(
        secretApi.set,
        { project, secret, body },
        ({ name, hosts }) => `${name} is locked to ${hosts.join(", ")}. A sandbox gets a new secret at its next start.`,
      );
    });

  command
    .command("list <project>")
    .description(secretApi.list.summary)
    .action((project: string) => show(secretApi.list, { project }, describe));

  command
    .command("remove <project> <name>")
    .description(secretApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (project: string, secret: string, options: { yes?: boolean }) => {
      await confirm(`forget the secret ${secret}`, options);
      await show(secretApi.remove, { project, secret }, () => `Removed ${secret}.`);
    });
}

function describe(secrets: Secret[]): string {
  const rows = secrets.map(({ name, hosts, problem }) => [name, hosts.join(", "), problem ?? ""]);
  return listOr("There are no secrets.", ["NAME", "HOSTS"], rows);
}
