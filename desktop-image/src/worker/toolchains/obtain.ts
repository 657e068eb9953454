import { mkdir } from "node:fs/promises";
import type { NoticeLevel } from "@deskhand/protocol";
import { chooseVersion, describeTool, satisfies, type Tool, type Wanted } from "@deskhand/protocol/toolchains";
import { reasonOf } from "../../shared/failures.ts";
import { catalogue } from "./catalogue.ts";
import { addRelease, type InUse, releasesOf, rootOf } from "./shelf.ts";

export type Need = Wanted & { tool: Tool };

export interface Outcome {
  use: InUse;
  notice?: { level: NoticeLevel; text: string };
}

const askedFor = (need: Wanted): string => `${describeTool(need)}, which ${need.file} asks for,`;
export const keyOf = ({ range, version }: Need): string => range ?? version;

export function notOffered(wanted: Wanted): Outcome {
  const text = `${askedFor(wanted)} is not a tool that Deskhand installs. Install it in the project's setup script.`;
  return { use: "none", notice: { level: "warning", text } };
}

function inPlaceOf(need: Need, use: InUse, version: string): Outcome {
  const { label } = catalogue[need.tool].source(need.range);
  const text = `${askedFor(need)} is not to be had from ${label}. ${describeTool({ ...need, version })} is used instead.`;
  return { use, notice: { level: "warning", text } };
}

/** Settles a need with what the image or the home has, if it can. */
export function findPresent(need: Need, home: string): Outcome | undefined {
  const { tool, range } = need;
  const inImage = catalogue[tool].inImage?.();
  if (inImage && range === null) return inPlaceOf(need, "none", inImage);
  if (inImage && range !== null && satisfies(inImage, range)) return { use: "none" };
  const releases = releasesOf(home, tool);
  const fitting = releases.map(({ version }) => version).filter((each) => range !== null && satisfies(each, range));
  const version = chooseVersion(fitting, range);
  if (version) return { use: { version } };
  const substitute = releases.find(({ replaces }) => replaces.includes(keyOf(need)));
  return substitute && inPlaceOf(need, substitute, substitute.version);
}

/** Installs the release that fits, or else the nearest. A failure is an outcome too. */
export async function obtain(need: Need, home: string, environment: NodeJS.ProcessEnv): Promise<Outcome> {
  const { tool, range } = need;
  const { finish, inImage } = catalogue[tool];
  const source = catalogue[tool].source(range);
  const workshop = { root: rootOf(home), environment };
  try {
    await mkdir(workshop.root, { recursive: true });
    const version = chooseVersion(await source.versions(workshop), range);
    if (!version) throw new Error("It lists no release. Check that the project may reach it.");
    const fits = range !== null && satisfies(version, range);
    await addRelease({ home, tool, version, replaces: fits ? [] : [keyOf(need)] }, async (folder) => {
      await source.install(version, folder, workshop);
      await finish?.(folder, home);
    });
    if (!fits) return inPlaceOf(need, { version }, version);
    const text = `Installed ${describeTool({ tool, version })} for ${need.file}.`;
    return { use: { version }, notice: { level: "info", text } };
  } catch (error) {
    const instead = inImage
      ? `${describeTool({ tool, version: inImage() })} is used instead`
      : "The task goes on without it";
    const text = `${askedFor(need)} could not be installed from ${source.label}. ${instead}. The cause: ${reasonOf(error)}`;
    return { use: "none", notice: { level: "warning", text } };
  }
}
