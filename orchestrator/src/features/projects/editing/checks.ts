import { posix } from "node:path";
import { agents, isAgentName, type ProjectSettings } from "@deskhand/protocol";
import { UserError } from "../../../base/errors.ts";
import { readAllowedHost } from "../../../services/web/network/allowlist.ts";

// Each `…Fault` says what is wrong with a value, or nothing. The API and the YAML reader share them.

export function nameFault(name: string): string | undefined {
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return "A project's name is one line of text.";
  // No URL can carry these as a segment.
  if (name === "." || name === "..") return `A project cannot be named "${name}".`;
  return undefined;
}

export function filePathFault(path: string): string | undefined {
  const parts = path.split(/[/\\]/);
  const shown = JSON.stringify(path);
  if (parts[0] === "" || parts[0] === "~" || parts.includes("..")) {
    return `The file ${shown} is outside the checkout. Give a path within it, such as ".env".`;
  }
  if (parts.some((part) => part.toLowerCase() === ".git")) return `The file ${shown} is in git's own folder.`;
  if (parts.at(-1) === "" || parts.at(-1) === ".") return `${shown} is a folder. Name a file.`;
  if (/\p{Cc}/u.test(path)) return `The path ${shown} holds a control character.`;
  return undefined;
}

export function hostFault(entry: string): string | undefined {
  if (readAllowedHost(entry)) return undefined;
  return `${JSON.stringify(entry)} is not a host. Write it as example.com, example.com:8443 or *.example.com.`;
}

/** Postgres stores neither a NUL nor half of a surrogate pair. */
export function textFault(text: string): string | undefined {
  return /[\0\p{Cs}]/u.test(text) ? "It holds binary data, and only text can be stored." : undefined;
}

function stringsOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsOf) : [];
}

function repeated(names: string[]): string | undefined {
  return names.find((name, index) => names.indexOf(name) !== index);
}

export function settingsFault(settings: Partial<ProjectSettings>): string | undefined {
  const { files = [], variables = [], checks = [], allowedHosts = [] } = settings;
  const agent = [settings.agent, settings.secondOpinion?.agent].find((name) => name && !isAgentName(name));
  if (agent) {
    return `Deskhand cannot run the agent "${agent}". Use one of: ${agents.map(({ name }) => name).join(", ")}.`;
  }
  const binary = Object.entries(settings).find(([, value]) => stringsOf(value).some(textFault));
  if (binary) return `The setting "${binary[0]}" holds binary data, and only text can be stored.`;
  const paths = files.map(({ path }) => posix.normalize(path));
  const twice =
    repeated(variables.map(({ name }) => name)) ?? repeated(checks.map(({ name }) => name)) ?? repeated(paths);
  if (twice) return `${JSON.stringify(twice)} is given twice. Keep one.`;
  const folder = paths.find((path) => paths.some((other) => other.startsWith(`${path}/`)));
  if (folder) return `${JSON.stringify(folder)} cannot be both a file and the folder of another.`;
  return [...files.map(({ path }) => filePathFault(path)), ...allowedHosts.map(hostFault)].find(Boolean);
}

export function refuse(code: string, fault: string | undefined): void {
  if (fault) throw new UserError(code, fault);
}
