import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type ProjectSettings, promptApi, StagePrompt } from "@deskhand/protocol";
import { assets } from "../../base/assets.ts";
import { type Handler, handle } from "../../base/routes/handler.ts";

export function builtIn(
  name: StagePrompt | "automation" | "continuing" | "messages" | "opinion" | "toolchain" | "trailers",
): string {
  return readFileSync(join(assets.prompts, `${name}.md`), "utf8");
}

/** Replaces each `{{name}}` once, so a value that looks like one stays as it is. */
export function fillIn(template: string, values: Record<string, string>): string {
  const known = new Map(Object.entries(values));
  return template.replace(/\{\{(\w+)\}\}/g, (whole, key: string) => known.get(key) ?? whole).trim();
}

export function fillPrompt(name: StagePrompt, own: ProjectSettings["prompts"], values: Record<string, string>): string {
  return fillIn(own[name] ?? builtIn(name), values);
}

export function promptRoutes(): Handler[] {
  const all = () => Object.fromEntries(StagePrompt.options.map((name) => [name, builtIn(name)]));
  return [handle(promptApi.list, async () => all() as Record<StagePrompt, string>)];
}
