import { shellWord } from "@deskhand/protocol/link";
import type { Step } from "./reading/findings.ts";
import type { Folder } from "./reading/tree.ts";

const HEADS = {
  setup: "# Runs in a clean sandbox, and tasks start from the result.",
  startup: "# Runs at every start. It is quick when the environment is up to date, and otherwise catches up.",
};

const onceFunction = (
  inputs: string[],
) => `# once FOLDER COMMAND: runs the command, unless it has succeeded since the dependency files last changed.
once() {
  local note=$1/.once-$(echo "$PWD $*" | md5sum | cut -c -12)
  local files=$(git ls-files -z -- ${inputs.map(shellWord).join(" ")} | xargs -0r md5sum -- | md5sum)
  grep -qsxF "$files" "$note" || { "\${@:2}" && mkdir -p "$1" && echo "$files" > "$note"; }
}`;

/** Empty if no step has a line for it. It starts in the primary repository's `root`. */
export function writeScript(kind: "setup" | "startup", steps: Step[], root: Folder | undefined): string {
  const blocks: string[] = [];
  let here = root;
  let last = "";
  const add = ({ folder, file }: Step, lines: string[]) => {
    if (lines.length === 0) return;
    const from = `# From ${folder.from(file).replace(/\p{Cc}/gu, " ")}`;
    const path = [folder.repository, folder.path].filter(Boolean).join("/");
    const move = folder === here ? [] : [`cd ~/repos/${shellWord(path)}`];
    blocks.push([...(from === last ? [] : ["", from]), ...move, ...lines].join("\n"));
    here = folder;
    last = from;
  };

  for (const step of steps) add(step, step[kind] ?? []);
  if (kind === "startup") for (const step of steps) add(step, step.servers?.map((line) => `${line} &`) ?? []);
  if (blocks.length === 0) return "";

  const usingOnce = steps.filter((step) => step[kind]?.some((line) => line.startsWith("once ")));
  const inputs = [...new Set(usingOnce.flatMap(({ inputs }) => inputs ?? []))];
  const helper = usingOnce.length > 0 ? ["", onceFunction(inputs)] : [];
  return ["#!/bin/bash", HEADS[kind], "set -e", ...helper, ...blocks, ""].join("\n");
}
