import { dirname, resolve } from "node:path";
import { ApiError, type Applied, projectApi, YamlRemark } from "@deskhand/protocol";
import type { Command } from "commander";
import { describeRemark } from "../../../features/projects/yaml/remarks.ts";
import { readText } from "../../client/input.ts";
import type { Context } from "../console/context.ts";

export function addApply(program: Command, { output, server }: Context): void {
  program
    .command("apply")
    .description(projectApi.apply.summary)
    .requiredOption("-f, --file <project.yaml>", "the file; - reads standard input")
    .option("--dry-run", "only say what would change")
    .action(async ({ file, dryRun = false }: { file: string; dryRun?: boolean }) => {
      const yaml = await readText(file);
      const folder = server().local ? dirname(resolve(file)) : undefined;
      try {
        const applied = await server().call(projectApi.apply, { body: { yaml, dryRun, folder } });
        for (const warning of applied.warnings) output.warn(describeRemark(warning));
        output.result(applied, () => describeApplied(applied, dryRun));
      } catch (error) {
        // The failure's one line names only the first few.
        const errors = error instanceof ApiError ? YamlRemark.array().safeParse(error.details).data : undefined;
        if (errors && (errors.length > 1 || output.isJson())) {
          output.result({ errors }, () => errors.map(describeRemark).join("\n"));
        }
        throw error;
      }
    });
}

function describeApplied({ name, created, changes }: Applied, dryRun: boolean): string {
  if (changes.length === 0) return `No changes: the project "${name}" is up to date.`;
  const [done, would] = created ? ["Created", "Would create"] : ["Updated", "Would update"];
  return [`${dryRun ? would : done} the project "${name}":`, ...changes.map((change) => `  ${change}`)].join("\n");
}
