import { parse } from "jsonc-parser";
import { at, textAt } from "./values.ts";
import { mention } from "./versions.ts";
import type { Mention } from "./wanted.ts";

const LANGUAGES = new Map(
  Object.entries({
    node: "node",
    "javascript-node": "node",
    "typescript-node": "node",
    python: "python",
    go: "go",
    golang: "go",
    rust: "rust",
    java: "java",
  }),
);

/** `host/path/NAME:TAG`, as features and images are both written. */
function split(reference: string): { tool: string | undefined; tag: string } {
  const [name = "", tag = ""] = (reference.split("@")[0]?.split("/").at(-1) ?? "").split(":");
  return { tool: LANGUAGES.get(name), tag };
}

/** The tool that a feature or an image of a `devcontainer.json` stands for, if it is a language's. */
export const languageOf = (reference: string): string | undefined => split(reference).tool;

export function readDevcontainer(text: string): Mention[] {
  const container: unknown = parse(text, [], { allowTrailingComma: true });
  const features = Object.entries(at(container, "features") ?? {}).flatMap(([id, options]) => {
    const tool = languageOf(id);
    const version = textAt(options) ?? textAt(options, "version") ?? "";
    if (!tool) return [];
    const extras = { maven: "installMaven", gradle: "installGradle" };
    const builds = Object.entries(extras).filter(([, option]) => String(at(options, option)) === "true");
    return [...(version === "none" ? [] : [mention(tool, version)]), ...builds.map(([name]) => mention(name, ""))];
  });
  return [...features, ...readImage(textAt(container, "image") ?? "")];
}

/** A tag such as `1-3.12-bookworm` gives the image's own version first. Alone, that is a single digit. */
function readImage(image: string): Mention[] {
  const { tool, tag } = split(image);
  const version = tag.split("-").findLast((part) => /^\d[\d.]+$/.test(part));
  return tool ? [mention(tool, version ?? "")] : [];
}
