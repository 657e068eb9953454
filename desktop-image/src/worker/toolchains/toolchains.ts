import { join } from "node:path";
import type { NoticeLevel } from "@deskhand/protocol";
import type { Groundwork } from "@deskhand/protocol/link";
import { isTool, readToolchains, type Tool } from "@deskhand/protocol/toolchains";
import { logFailure, reasonOf } from "../../shared/failures.ts";
import { findToolchainFiles } from "./find.ts";
import { offerMirrors } from "./mirrors.ts";
import { findPresent, type Need, notOffered, type Outcome, obtain } from "./obtain.ts";
import { type InUse, linkPrograms, rootOf } from "./shelf.ts";
import { clearDownloads } from "./sources.ts";
import { createTries, type Tries } from "./tries.ts";

export interface ToolchainRequest {
  home: string;
  project: Pick<Groundwork, "repositories" | "registries">;
  /** What `makeEnvironment` gave. Its PATH already has the folders that the tools appear in. */
  environment: NodeJS.ProcessEnv;
  /** Hears what was installed, and what was not to be had. */
  say(level: NoticeLevel, text: string): unknown;
  /** For a caller that asks again and again. */
  tries?: Tries;
}

/** The latest installation of each tool. A task takes over what its spare has begun. */
const arriving = new Map<Tool, Promise<unknown>>();
let latest: Map<Tool, InUse>;

/**
 * Puts the tools that the checkouts name on PATH. That is done when this returns: a program that is still being fetched
 * is there as a stand-in, which waits for it. The promise, which never rejects, is for the end of the fetching.
 */
export async function installToolchains(request: ToolchainRequest): Promise<void> {
  const { home, project, environment, say, tries = createTries() } = request;
  const inUse = new Map<Tool, InUse>();
  latest = inUse;

  function settle(tool: string, { use, notice }: Outcome): void {
    if (isTool(tool)) inUse.set(tool, use);
    if (notice) say(notice.level, notice.text);
  }

  async function fetch(need: Need): Promise<void> {
    const { meanwhile, outcome } = tries(need, async () => {
      await arriving.get(need.tool);
      return findPresent(need, home) ?? obtain(need, home, environment);
    });
    inUse.set(need.tool, meanwhile);
    arriving.set(need.tool, outcome);
    settle(need.tool, await outcome);
    if (latest === inUse) linkPrograms(home, inUse);
  }

  try {
    offerMirrors(home, project.registries.homeFiles ?? {});
  } catch (error) {
    say("warning", `The server's mirrors could not be passed on: ${reasonOf(error)}`);
  }
  try {
    const checkouts = project.repositories.toSorted((a, b) => Number(b.primary) - Number(a.primary));
    const missing: Need[] = [];
    for (const wanted of readToolchains(checkouts.map(({ name }) => findToolchainFiles(join(home, "repos", name))))) {
      const { tool } = wanted;
      const present = isTool(tool) ? findPresent({ ...wanted, tool }, home) : notOffered(wanted);
      if (present) settle(tool, present);
      else if (isTool(tool)) missing.push({ ...wanted, tool });
    }
    const fetched = Promise.all(missing.map(fetch));
    fetched.catch(logFailure("A toolchain was not linked"));
    linkPrograms(home, inUse);
    await fetched;
    if (missing.length > 0 && latest === inUse) await clearDownloads(rootOf(home));
  } catch (error) {
    say("warning", `The project's toolchains could not be set up: ${reasonOf(error)}`);
  }
}
