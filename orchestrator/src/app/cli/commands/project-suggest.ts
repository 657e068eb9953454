import { checkPart, describePart, listOf, type Suggestion, suggestionApi, variablePart } from "@deskhand/protocol";
import { shellWord } from "@deskhand/protocol/link";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { confirm } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { table } from "../console/output.ts";

const NOTHING = "Nothing to suggest: the base branches have no dependency file that Deskhand knows.";

export const suggestCommand = (project: string): string => `deskhand project suggest ${shellWord(project)}`;

export function addSuggest(project: Command, { output, server }: Context): void {
  project
    .command("suggest <name>")
    .description("Suggest a setup script, a startup script, variables and checks, from the repositories' files")
    .option("--accept", "save the suggestion")
    .option("--keep", "with --accept, keep the scripts, variables and checks that the project has already")
    .option("--yes", "with --accept, replace those without asking")
    .action(async (name: string, options: { accept?: boolean; keep?: boolean; yes?: boolean }) => {
      if (!options.accept && (options.keep || options.yes)) {
        throw new UserError("usage", "--keep and --yes go with --accept.");
      }
      const suggestion = await server().call(suggestionApi.show, { project: name });
      const { conflicts } = suggestion;
      const isKept = (part: string) => options.keep && conflicts.includes(part);
      const body = {
        setup: isKept("setup") ? "" : suggestion.setup,
        startup: isKept("startup") ? "" : suggestion.startup,
        variables: suggestion.variables.filter(({ name }) => !isKept(variablePart(name))),
        checks: suggestion.checks.filter(({ name }) => !isKept(checkPart(name))),
        replace: options.keep ? [] : conflicts,
      };
      const parts = [
        ...(["setup", "startup"] as const).filter((kind) => body[kind]),
        ...body.variables.map(({ name }) => variablePart(name)),
        ...body.checks.map(({ name }) => checkPart(name)),
      ];

      let ending = `Nothing has been changed. To accept this, run: ${suggestCommand(name)} --accept`;
      if (parts.length === 0) ending = conflicts.length > 0 ? "Nothing was changed." : NOTHING;
      else if (options.accept) {
        if (body.replace.length > 0) {
          await confirm(
            `replace ${listed(conflicts)}`,
            options,
            options.yes ? "" : "With --keep, nothing is replaced.",
          );
        }
        await server().call(suggestionApi.accept, { project: name, body });
        ending = `Saved ${listed(parts)}.`;
      }
      output.result(suggestion, () => [...sectionsOf(suggestion), ending].join("\n\n"));
    });
}

const listed = (parts: string[]) => listOf(parts.map(describePart));

function sectionsOf({ setup, startup, variables, checks, ports, toolchains, unused, conflicts }: Suggestion): string[] {
  const sections = {
    Toolchains: table(toolchains.map(({ name, version, from }) => [`${name} ${version ?? ""}`, from])),
    "Setup script": setup,
    "Startup script": startup,
    Variables: table(variables.map(({ name, value, from }) => [`${name}=${value}`, from])),
    Checks: table(checks.map(({ name, command, from }) => [name, command, from])),
    Ports: table(ports.map(({ port, label, from }) => [`${port} ${label}`, from])),
    "Not used": table(unused.map(({ what, why, from }) => [from, `${what}: ${why}`])),
    "The project has its own version of": table(conflicts.map((part) => [describePart(part)])),
  };
  return Object.entries(sections).flatMap(([title, text]) =>
    text ? `${title}\n${text.trimEnd().replace(/^(?=.)/gm, "  ")}` : [],
  );
}
