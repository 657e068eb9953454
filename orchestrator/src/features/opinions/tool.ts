import { LineComment, opinionBounds } from "@deskhand/protocol";
import { type Assignment, RelayedCall, type RelayedTool, readAll } from "@deskhand/protocol/link";
import { eq, max } from "drizzle-orm";
import * as z from "zod";
import { conflict, invalidInput, UserError } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import { parseJson } from "../../base/json.ts";
import { createLocks } from "../../base/locks.ts";
import type { Caller, OutwardHandler } from "../../base/outward.ts";
import { lockFor } from "../../work/aggregate/lock.ts";
import { placeOf } from "./place.ts";
import { changed, isOpen, type Sources } from "./store.ts";
import { opinionComments, opinions } from "./tables.ts";

const MAX_CALL_BYTES = 64 * 1024;
/** A person must be able to see all that they pass on to the agent. */
const UNSEEN = /[^\P{Cc}\n\t]|\p{Cs}|\p{Default_Ignorable_Code_Point}/gu;

const Input = z.object({
  path: LineComment.shape.path.describe("A changed file, from its repository's root"),
  line: z.coerce.number().int().min(1).describe("The number of a line that the diff shows"),
  text: z
    .string()
    .max(opinionBounds.commentLength)
    .overwrite((text) => text.replace(UNSEEN, "").trim())
    .min(1)
    .describe("What is wrong, and how you know, in plain text"),
  side: LineComment.shape.side.default("new").describe("old is for a removed line, by its number before the change"),
  repository: LineComment.shape.repository.optional().describe("Only if several were changed"),
});

const TOOL: RelayedTool = {
  name: "add_review_comment",
  integration: "second-opinion",
  tool: "add_review_comment",
  description: "Leave a draft comment on one line of the change under review.",
  inputSchema: z.toJSONSchema(Input, { io: "input", target: "openapi-3.0" }),
};

/** A reviewer's sandbox has the commits under review, and one tool in place of the project's integrations. */
export async function equipReviewer({ db }: Sources, assignment: Assignment): Promise<Assignment> {
  const [opinion] = await db.select().from(opinions).where(eq(opinions.id, assignment.taskId));
  const repositories = assignment.repositories.map((each) => ({
    ...each,
    commit: opinion?.reviewed.find(({ repository }) => repository === each.name)?.commit,
  }));
  return { ...assignment, repositories, relayedTools: [TOOL], unattended: true, syncPatterns: [] };
}

/** Answers a reviewer's calls of that tool. */
export function commentService(needs: Sources & { transact: Transact }): OutwardHandler {
  const { db, transact } = needs;
  const inTurn = createLocks();

  async function add(caller: Caller, { text, ...asked }: z.output<typeof Input>): Promise<string> {
    const itsOpinion = isOpen(eq(opinions.id, caller.taskId));
    const over = () => conflict("review_ended", "The review has ended, and takes no more comments.");
    const [opinion] = await db.select().from(opinions).where(itsOpinion);
    if (!opinion) throw over();
    const { id: opinionId, taskId } = opinion;
    const comment = { ...(await placeOf(needs, opinion, asked)), text };

    await transact(async (unit) => {
      const { tx } = unit;
      await lockFor(unit, caller);
      if ((await tx.select().from(opinions).where(itsOpinion).for("share")).length === 0) throw over();
      const earlier = await tx.select().from(opinionComments).where(eq(opinionComments.opinionId, opinionId));
      // A call that was cut off with the link is made again.
      const fields = ["repository", "path", "side", "line", "text"] as const;
      if (earlier.some((other) => fields.every((field) => other[field] === comment[field]))) return;
      if (earlier.length >= opinionBounds.comments) {
        const most = `A review holds at most ${opinionBounds.comments} comments.`;
        throw conflict("too_many_comments", `${most} Sum up the rest in your closing message.`);
      }
      const [last] = await tx
        .select({ number: max(opinionComments.number) })
        .from(opinionComments)
        .where(eq(opinionComments.taskId, taskId));
      await tx.insert(opinionComments).values({ ...comment, taskId, opinionId, number: (last?.number ?? 0) + 1 });
      unit.publish(changed(taskId));
    });
    return `The comment is saved on this line: ${comment.quote}`;
  }

  return {
    async request(caller, request, response) {
      const tooLarge = () => new UserError("too_large", "That comment is far too long. Keep it to a few sentences.");
      const call = RelayedCall.safeParse(parseJson(await readAll(request, MAX_CALL_BYTES, tooLarge))).data;
      // A page in the sandbox's browser can reach this port too. It cannot hide its origin.
      if (call?.integration !== TOOL.integration || request.headers.origin !== undefined) {
        throw new UserError("reviewer", "A reviewer cannot use the project's integrations.", { status: 403 });
      }
      const { data, error } = Input.safeParse(call.input);
      if (!data) throw invalidInput(error);
      const text = await inTurn(caller.taskId, () => add(caller, data));
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify({ content: [{ type: "text", text }] }));
    },
  };
}
