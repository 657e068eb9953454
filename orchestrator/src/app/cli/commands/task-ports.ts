import { previewApi, taskApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import type { Context } from "../console/context.ts";
import { listOr } from "../console/output.ts";

function readPort(text: string, lowest: number): number {
  const port = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
  if (port >= lowest && port <= 65_535) return port;
  throw new UserError("bad_port", `${JSON.stringify(text)} is not a port. Give a number from ${lowest} to 65535.`);
}

export function addPorts(task: Command, { output, server, show }: Context): void {
  task
    .command("ports <id>")
    .description("List the ports that listen in the sandbox, each with a link that opens its preview")
    .action((id: string) =>
      show(previewApi.list, { task: id }, (ports) => {
        if (!server().local && ports.some(({ url }) => new URL(url).hostname.endsWith(".localhost"))) {
          output.warn(`These links work only on the server. From here, use "deskhand task forward ${id} PORT".`);
        }
        const rows = ports.map(({ port, program, url }) => [String(port), program, url]);
        return listOr("Nothing listens in the sandbox.", ["PORT", "PROGRAM", "PREVIEW"], rows);
      }),
    );

  task
    .command("forward <id> <port>")
    .description("Carry a TCP port of the sandbox to this machine's loopback, until interrupted")
    .option("--local <port>", "the port to listen on here; by default the same, and 0 takes any free one")
    .action(async (id: string, text: string, options: { local?: string }) => {
      const port = readPort(text, 1);
      const wanted = options.local === undefined ? port : readPort(options.local, 0);
      await server().call(taskApi.show, { task: id });
      const { forward } = await import("../console/forward.ts");
      const { local, closed } = await forward(server(), { task: id, port }, wanted, output.warn);
      output.result({ port, local }, () => `Port ${port} of the sandbox is at 127.0.0.1:${local}. Ctrl-C ends this.`);
      await closed;
    });
}
