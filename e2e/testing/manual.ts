import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "./command.ts";

/** The blocks of commands under a heading of the manual, for a test to run as they are written. */
export function commandsIn(page: string, heading: string): (index: number) => string {
  const sections = readFileSync(join(CHECKOUT, "docs", page), "utf8").split(/^#{2,} /m);
  const section = sections.find((text) => text.startsWith(`${heading}\n`)) ?? "";
  const blocks = [...section.matchAll(/```sh\n(.*?)```/gs)];
  return (index) => {
    const commands = blocks[index]?.[1];
    if (!commands) throw new Error(`"${heading}" in ${page} has no block ${index}`);
    return commands;
  };
}
