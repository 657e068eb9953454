import { networkApi, type PendingHost, type WebHost } from "@deskhand/protocol";
import type { Command } from "commander";
import { describeBytes } from "../../../base/sizes.ts";
import type { Context } from "../console/context.ts";
import { decided } from "../console/describe.ts";
import { listOr } from "../console/output.ts";

function describePending(pending: PendingHost[]): string {
  const rows = pending.map(({ host, held }) => [host, held ? "held" : "given up"]);
  return listOr("No host waits for a decision.", ["HOST", "REQUEST"], rows);
}

function describeList(hosts: WebHost[]): string {
  const rows = hosts.map(({ host, standing, connections, sentBytes, receivedBytes, refusals }) =>
    [host, standing, connections, describeBytes(sentBytes), describeBytes(receivedBytes), refusals].map(String),
  );
  return listOr(
    "The task has asked for no host.",
    ["HOST", "ACCESS", "CONNECTIONS", "SENT", "RECEIVED", "REFUSED"],
    rows,
  );
}

export function addNet(program: Command, { output, server, show }: Context): void {
  const net = program.command("net").description("Decide which hosts a task may reach");

  async function decide(task: string, hosts: string[], decision: keyof typeof decided): Promise<void> {
    const result = await server().call(networkApi.decide, { task, body: { hosts, decision } });
    output.result(result, () => result.hosts.map((host) => `${host} is ${decided[decision]}.`).join("\n"));
  }

  net
    .command("pending <id>")
    .description(networkApi.pending.summary)
    .action((task: string) => show(networkApi.pending, { task }, describePending));

  net
    .command("allow <id> <host...>")
    .description("Allow hosts for the task. Their held requests go on")
    .option("--project", "for every task of the project")
    .action((task: string, hosts: string[], { project }: { project?: boolean }) =>
      decide(task, hosts, project ? "project" : "task"),
    );

  net
    .command("deny <id> <host...>")
    .description("Deny hosts for the task, whatever else allows them")
    .action((task: string, hosts: string[]) => decide(task, hosts, "deny"));

  net
    .command("revoke <id> <host>")
    .description(networkApi.revoke.summary)
    .action((task: string, given: string) =>
      show(
        networkApi.revoke,
        { task, body: { host: given } },
        ({ host, was }) => `${host} is no longer ${decided[was]}.`,
      ),
    );

  net
    .command("list <id>")
    .description(networkApi.list.summary)
    .action((task: string) => show(networkApi.list, { task }, describeList));
}
