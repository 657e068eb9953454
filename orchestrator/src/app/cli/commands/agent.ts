import { type AgentStatus, agentApi, formatLabels, type PermissionDecision, permissionApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import type { Context } from "../console/context.ts";
import { describeEntry } from "../console/describe.ts";
import { table } from "../console/output.ts";

export function addAgent(program: Command, { show }: Context): void {
  const agent = program.command("agent").description("List and install agent programs");

  agent
    .command("list")
    .description(agentApi.list.summary)
    .action(() => show(agentApi.list, {}, describeAgents));

  agent
    .command("install <name>")
    .description("Install an agent now, rather than when it is first chosen")
    .action((name: string) => show(agentApi.install, { agent: name }, ({ label }) => `${label} is ready.`));
}

/** `task allow` and `task deny`. */
export function addPermissions(task: Command, { server, show }: Context): void {
  async function decide(id: string, decision: PermissionDecision, given: number | undefined): Promise<void> {
    const seq = given ?? (await server().call(permissionApi.open, { task: id })).request?.seq;
    if (seq === undefined) throw new UserError("no_request", "The agent is not waiting for permission.");
    await show(permissionApi.decide, { task: id, body: { seq, decision } }, describeEntry);
  }
  const REQUEST = ["--request <seq>", "only this request, by its place in the thread", Number] as const;

  task
    .command("allow <id>")
    .description("Let the agent run the command that it has asked about")
    .option("--turn", "and every other command until this turn ends")
    .option(...REQUEST)
    .action((id: string, { turn, request }: { turn?: boolean; request?: number }) =>
      decide(id, turn ? "allow_turn" : "allow", request),
    );

  task
    .command("deny <id>")
    .description("Refuse the command that the agent has asked about")
    .option(...REQUEST)
    .action((id: string, { request }: { request?: number }) => decide(id, "deny", request));
}

function describeAgents(all: AgentStatus[]): string {
  const rows = all.map(({ name, state, packages, formats }) => [
    name,
    state.replace("_", " "),
    packages[0] ?? "",
    formats.map((format) => formatLabels[format]).join(", "),
  ]);
  const problems = all.flatMap(({ problem }) => problem ?? []);
  return [table([["NAME", "STATE", "PACKAGE", "SPEAKS"], ...rows]), ...problems].join("\n\n");
}
