import { plural, projectApi, projectNameOf, type Skill, skillApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { UserError } from "../../../base/errors.ts";
import { readSecret } from "../../client/credential.ts";
import { collect, confirm } from "../../client/input.ts";
import type { Context } from "../console/context.ts";
import { fields, listOr } from "../console/output.ts";
import { readSkillFiles } from "../console/skill-folder.ts";

export function addSkill(program: Command, { output, server, show }: Context): void {
  const command = program.command("skill").description("Manage skills: folders in the Agent Skills format");

  async function projectNamer(): Promise<(skill: Skill) => string> {
    const known = await server().call(projectApi.list, {});
    const nameOf = (id: string) => projectNameOf(known, id) || id;
    return ({ projects }) => (projects === null ? "all" : projects.map(nameOf).join(", ") || "none");
  }

  command
    .command("add <folder>")
    .description(skillApi.add.summary)
    .option("--project <name>", "give it only to this project; may be repeated", collect)
    .action(async (folder: string, { project }: { project?: string[] }) => {
      const body = { files: await readSkillFiles(folder, output.warn), projects: project };
      await show(
        skillApi.add,
        { body },
        ({ name, files }) => `Stored "${name}", with ${plural(files.length, "file")}.`,
      );
    });

  command
    .command("list")
    .description(skillApi.list.summary)
    .action(async () => {
      const [skills, projectsOf] = await Promise.all([server().call(skillApi.list, {}), projectNamer()]);
      const rows = skills.map((each) => [each.name, projectsOf(each), each.secrets.join(", "), each.description]);
      const none = "There are no skills. Add one with: deskhand skill add FOLDER";
      output.result(skills, () => listOr(none, ["NAME", "PROJECTS", "SECRETS", "DESCRIPTION"], rows));
    });

  command
    .command("show <skill>")
    .description(skillApi.show.summary)
    .action(async (skill: string) => {
      const [shown, projectsOf] = await Promise.all([server().call(skillApi.show, { skill }), projectNamer()]);
      const facts = fields([
        ["Skill", shown.name],
        ["Description", shown.description],
        ["Projects", projectsOf(shown)],
        ["Secrets", shown.secrets.join(", ")],
        ["Files", shown.files.map(({ path }) => path).join(", ")],
      ]);
      output.result(shown, () => `${facts}\n\n${shown.instructions}`);
    });

  command
    .command("projects <skill> [projects...]")
    .description(skillApi.update.summary)
    .option("--all", "every project")
    .option("--none", "no project")
    .action(async (skill: string, named: string[], { all, none }: { all?: boolean; none?: boolean }) => {
      if ([named.length > 0, all, none].filter(Boolean).length !== 1) {
        throw new UserError("usage", "Name the projects, or give one of --all and --none.");
      }
      const changed = await server().call(skillApi.update, { skill, body: { projects: all ? null : named } });
      const projectsOf = await projectNamer();
      output.result(changed, () => `Projects that get "${skill}": ${projectsOf(changed)}.`);
    });

  command
    .command("remove <skill>")
    .description(skillApi.remove.summary)
    .option("--yes", "do not ask")
    .action(async (skill: string, options: { yes?: boolean }) => {
      await confirm(`delete the skill "${skill}" and its secrets`, options);
      await show(skillApi.remove, { skill }, () => `Removed "${skill}".`);
    });

  const secret = command.command("secret").description("Secrets that only a skill's scripts can read");
  secret
    .command("set <skill> <name>")
    .description(skillApi.setSecret.summary)
    .requiredOption("--value-file <file>", "the secret; - reads standard input")
    .action(async (skill: string, name: string, { valueFile }: { valueFile: string }) => {
      const body = { value: await readSecret(valueFile) };
      await show(skillApi.setSecret, { skill, name, body }, () => `Set ${name}.`);
    });
  secret
    .command("remove <skill> <name>")
    .description(skillApi.removeSecret.summary)
    .action((skill: string, name: string) => show(skillApi.removeSecret, { skill, name }, () => `Removed ${name}.`));
}
