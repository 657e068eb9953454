// Writes the lists of commands and settings into the manual. What a page says above its marker is kept.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command, Option } from "commander";
import * as z from "zod";
import { createProgram } from "../orchestrator/src/app/cli/program.ts";
import { variableGroups } from "../orchestrator/src/base/settings/variables.ts";
import { root } from "./run.js";

const MARKER = "<!-- npm run reference writes the rest of this page from the code. -->";

const code = (text: string) => `\`${text}\``;
const sentence = (text: string) => (text.endsWith(".") ? text : `${text}.`);
/** Help texts are not Markdown, so outside code their angle brackets and stars must not be read as such. */
const plain = (text: string) => text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));
const isEmpty = (value: unknown) => value === undefined || value === false || String(value) === "";

function commandsUnder(command: Command): Command[] {
  const children = command.createHelp().visibleCommands(command);
  const own = children.filter((child) => command.commands.includes(child));
  return own.length === 0 ? [command] : own.flatMap(commandsUnder);
}

function nameOf(command: Command): string {
  return command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();
}

function describeOption({ flags, description, mandatory, argChoices, defaultValue }: Option): string {
  const notes = [
    mandatory && "required",
    argChoices?.map(code).join(", "),
    !isEmpty(defaultValue) && `default ${code(String(defaultValue))}`,
  ].filter(Boolean);
  return `${code(flags)}${description && `: ${plain(description)}`}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`;
}

function describeCommand(command: Command): string {
  const usage = `${nameOf(command)} ${command.usage().replace(/\[options\] ?/, "")}`.trim();
  const parts = command.registeredArguments
    .map((argument) => [code(argument.name()), plain(argument.description), argument.argChoices?.map(code).join(", ")])
    .map(([name, ...words]) => ({ name, words: words.filter(Boolean).join(": ") }))
    .flatMap(({ name, words }) => (words ? `${name}: ${words}` : []));
  const options = command.options.filter(({ hidden }) => !hidden).map(describeOption);
  const details = [...parts, ...options].map((line) => `\n  - ${line}`).join("");
  return `- ${code(usage)}: ${sentence(plain(command.description()))}${details}`;
}

/** What a command's help prints after its options, such as the keys of `project set`. */
function afterword(command: Command): string[] {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const extra = help.replace(command.helpInformation(), "").replace(/^\n+|\s+$/g, "");
  return extra ? [`${code(nameOf(command))} also says:\n\n\`\`\`text\n${extra}\n\`\`\``] : [];
}

const program = await createProgram([]);

function commands(): string[] {
  const all = program.commands;
  const section = (title: string, listed: Command[]) => [
    `## ${title}`,
    listed.map(describeCommand).join("\n"),
    ...listed.flatMap(afterword),
  ];
  const single = all.filter((command) => command.commands.length === 0);
  const groups = all.filter((command) => command.commands.length > 0);
  return [
    ...section("Single commands", single),
    ...groups.flatMap((group) => section(code(group.name()), commandsUnder(group))),
  ];
}

function allowedBy(schema: z.ZodType): string {
  const { enum: choices, maximum } = z.toJSONSchema(schema, { unrepresentable: "any" });
  if (choices) return ` It is one of ${choices.map((choice) => code(String(choice))).join(", ")}.`;
  return maximum !== undefined && maximum < Number.MAX_SAFE_INTEGER ? ` The most is ${maximum}.` : "";
}

function describeVariable([name, schema]: [string, z.ZodType]): string {
  const { description, whenUnset } = schema.meta() ?? {};
  if (!description) throw new Error(`${name} has no description. Give its schema one with .describe().`);
  const value: unknown = schema.parse(undefined);
  const fallback = whenUnset ?? (isEmpty(value) ? "None" : code(String(value)));
  return `| ${code(name)} | ${fallback} | ${description}${allowedBy(schema)} |`;
}

function settings(): string[] {
  return Object.entries(variableGroups).flatMap(([title, variables]) => [
    `## ${title}`,
    [
      "| Variable | Default | Meaning |",
      "| --- | --- | --- |",
      ...Object.entries<z.ZodType>(variables).map(describeVariable),
    ].join("\n"),
  ]);
}

/** Each generated page, as it is and as the code would have it. */
export function referencePages(): { path: string; present: string; wanted: string }[] {
  return Object.entries({ "docs/cli.md": commands, "docs/settings.md": settings }).map(([path, generate]) => {
    const present = readFileSync(join(root, path), "utf8");
    const end = present.indexOf(MARKER);
    if (end < 0) throw new Error(`${path} has lost its marker. Put this line back after its introduction: ${MARKER}`);
    return { path, present, wanted: `${present.slice(0, end)}${[MARKER, ...generate()].join("\n\n")}\n` };
  });
}

if (process.argv[1] === import.meta.filename) {
  for (const { path, wanted } of referencePages()) writeFileSync(join(root, path), wanted);
}
