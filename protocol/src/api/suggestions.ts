import * as z from "zod";
import { ProjectCheck } from "./checks.ts";
import { Project, ProjectSettings, Variable } from "./projects.ts";
import { may, route } from "./route.ts";
import { ScriptChange } from "./startup.ts";

const from = z.string().describe("The file that it came from. With several repositories, the path starts with its own");

/** What accepting can write: `setup`, `startup`, `variable.NAME` or `check.NAME`. */
const Part = z.string().max(1100);
export const variablePart = (name: string): string => `variable.${name}`;
export const checkPart = (name: string): string => `check.${name}`;

export function describePart(part: string): string {
  return part.includes(".") ? `the ${part.replace(".", " ")}` : `the ${part} script`;
}

/** How to set a project up, by the files on its base branches. */
export const Suggestion = z.object({
  setup: z.string().describe("Empty when there is nothing to install"),
  startup: z.string().describe("Empty when there is nothing to run"),
  variables: z.array(Variable.extend({ from })),
  checks: z.array(ProjectCheck.extend({ from })),
  ports: z.array(z.object({ port: z.int(), label: z.string(), from })).describe("Where its servers should listen"),
  toolchains: z
    .array(z.object({ name: z.string(), version: z.string().nullable(), from }))
    .describe("These are installed whether or not the suggestion is accepted"),
  unused: z.array(z.object({ what: z.string(), why: z.string(), from })),
  conflicts: z.array(Part).describe("The parts that the project has already, with other content"),
});
export type Suggestion = z.infer<typeof Suggestion>;

/** A part that is absent or empty is left as it is. */
export const AcceptedSuggestion = z.object({
  setup: ScriptChange.shape.script.default(""),
  startup: ScriptChange.shape.script.default(""),
  variables: ProjectSettings.shape.variables.default([]),
  checks: ProjectSettings.shape.checks.default([]),
  replace: z
    .array(Part)
    .max(222)
    .default([])
    .describe("Parts that may be overwritten: setup, startup, variable.NAME, check.NAME"),
});
export type AcceptedSuggestion = z.infer<typeof AcceptedSuggestion>;

export const suggestionApi = {
  show: route({
    method: "GET",
    path: "/projects/:project/suggestion",
    summary: "Suggest a project's set-up from the files on its base branches. Nothing is run or changed",
    access: may("read", "project"),
    response: Suggestion,
  }),
  accept: route({
    method: "POST",
    path: "/projects/:project/suggestion",
    summary: "Save a suggestion, as it came or edited. It is refused if it would overwrite a part not in `replace`",
    access: may("maintain", "project"),
    body: AcceptedSuggestion,
    response: Project,
  }),
};
