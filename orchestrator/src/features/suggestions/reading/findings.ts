import type { Suggestion } from "@deskhand/protocol";
import { shellWord } from "@deskhand/protocol/link";
import type { Folder } from "./tree.ts";

/** Lines of shell that one file calls for, to run in its folder. */
export interface Step {
  folder: Folder;
  /** The file's name in that folder. */
  file: string;
  setup?: string[];
  startup?: string[];
  /** Commands that the startup script leaves running, once all else is done. */
  servers?: string[];
  /** The commands of checks, by what they check, such as `test`. */
  checks?: Record<string, string>;
  /** Git's patterns for the files whose change has `once` run a command again. */
  inputs?: string[];
}

export interface Findings extends Partial<Pick<Suggestion, "variables" | "ports">> {
  steps: Step[];
}

/** Looks at one folder, and finds nothing in most. */
export type Finder = (folder: Folder) => Findings | undefined;

/** A command whose every word is text. */
export const command = (...words: string[]): string => words.map(shellWord).join(" ");

/** For a command that is slow, or downloads, even with nothing to do. Its success is noted in the folder `into`. */
export const once = (into: string, line: string): string => `once ${into} ${line}`;

/** The same lines in both scripts. */
export const inBoth = (lines: string[]): Pick<Step, "setup" | "startup"> => ({ setup: lines, startup: lines });
