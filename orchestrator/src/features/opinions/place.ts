import { type LineComment, MAX_QUOTE, parsePatch, type ReviewedRange } from "@deskhand/protocol";
import { AGENT_HOME } from "@deskhand/protocol/link";
import { storable } from "../../base/db/text.ts";
import { UserError } from "../../base/errors.ts";
import { pinnedRepositories } from "../../work/tasks/repositories.ts";
import { listFiles, readPatches } from "../changes/diff.ts";
import { openObjects } from "../changes/objects.ts";
import type { Sources } from "./store.ts";
import type { OpinionRow } from "./tables.ts";

type Place = Omit<LineComment, "text">;
type Asked = Pick<Place, "path" | "side" | "line"> & { repository?: string | undefined };

const MAX_NAMED = 30;
const ELSEWHERE = "For code elsewhere, comment on the changed line that bears on it, and name the place in your text.";

const named = (names: string[]) =>
  names.slice(0, MAX_NAMED).join(", ") + (names.length > MAX_NAMED ? ", and more" : "");

function refuse(message: string): never {
  throw new UserError("bad_place", message);
}

/** Agents give a path from the root as often as from the repository. */
function fileOf(reviewed: ReviewedRange[], asked: Asked): { range: ReviewedRange; path: string } {
  const [, folder, inside] = new RegExp(`^(?:~|${AGENT_HOME})/repos/([^/]+)/(.+)$`, "s").exec(asked.path) ?? [];
  const name = folder ?? (asked.repository || (reviewed.length === 1 ? reviewed[0]?.repository : undefined));
  const range = reviewed.find(({ repository }) => repository === name);
  if (!range) refuse(`Give one of these as the repository: ${named(reviewed.map(({ repository }) => repository))}.`);
  return { range, path: inside ?? asked.path.replace(/^\.\//, "") };
}

/** Finds a line in the reviewed diff as the server has it. What it throws tells the agent what would be accepted. */
export async function placeOf({ db, git }: Sources, opinion: OpinionRow, asked: Asked): Promise<Place> {
  const { side, line } = asked;
  const { range, path } = fileOf(opinion.reviewed, asked);
  const { repository, from, commit: to } = range;
  const found = (await pinnedRepositories(db, opinion.taskId)).find(({ name }) => name === repository);
  const objects = openObjects(git, found?.id ?? refuse(`${repository} is no longer one of the task's repositories.`));
  const files = await listFiles(objects, { from, to }, to);
  const file = files.find((each) => each.path === path) ?? files.find(({ oldPath }) => oldPath === path);
  if (!file) {
    const paths = named(files.map((each) => each.path));
    refuse(`${JSON.stringify(path)} is not among the changed files, which are: ${paths}. ${ELSEWHERE}`);
  }

  const [{ patch } = { patch: "" }] = await readPatches(objects, { from, to }, [file]);
  const { hunks } = parsePatch(patch);
  if (hunks.length === 0) refuse(`The diff shows no lines of ${file.path}. Put this in your closing message.`);
  const shown = hunks.map(({ lines }) => lines.filter((each) => each[side] !== null)).filter(({ length }) => length);
  const quote = shown.flat().find((each) => each[side] === line)?.text;
  if (quote !== undefined)
    return { repository, path: file.path, side, line, quote: storable(quote.slice(0, MAX_QUOTE)) };
  if (shown.length === 0)
    refuse(`${file.path} has no ${side} side. Give "${side === "new" ? "old" : "new"}" as the side.`);
  const spans = named(shown.map((lines) => `${lines[0]?.[side]}-${lines.at(-1)?.[side]}`));
  refuse(`Line ${line} is not in the diff of ${file.path}, whose ${side} side has the lines ${spans}. ${ELSEWHERE}`);
}
