import * as z from "zod";
import { CommentText, LineComment, PlanComment } from "./reviews.ts";
import { Person } from "./roles.ts";
import { Done, may, route, Timestamp } from "./route.ts";

/** Replies and deleted comments count too. */
export const MAX_POSTED_COMMENTS = 1000;

export const CommentPlace = z.discriminatedUnion("on", [
  PlanComment.omit({ text: true }).extend({ on: z.literal("plan") }),
  LineComment.omit({ text: true }).extend({ on: z.literal("changes") }),
]);
export type CommentPlace = z.infer<typeof CommentPlace>;

export const PostedComment = z.object({
  number: z.int().describe("Counted through all of the task's posted comments"),
  author: Person,
  text: z.string(),
  edited: z.boolean(),
  sentBy: Person.nullable().describe("Who sent it to the agent. It cannot be changed after that"),
  createdAt: Timestamp,
});
export type PostedComment = z.infer<typeof PostedComment>;

/** A comment that was posted for other people, with its replies. The agent knows nothing of it until it is sent. */
export const Discussion = z.object({
  number: z.int().describe("That of the comment which began it"),
  revision: z.int().describe("Rises each time one of its comments is added, edited or deleted"),
  place: CommentPlace,
  beganBy: Person,
  resolvedBy: Person.nullable(),
  comments: z.array(PostedComment).describe("Oldest first"),
});
export type Discussion = z.infer<typeof Discussion>;

/** Whether it is open, and holds something that the agent has not been sent. */
export const isUnsent = ({ resolvedBy, comments }: Discussion): boolean =>
  resolvedBy === null && comments.some(({ sentBy }) => sentBy === null);

export function describePlace(place: CommentPlace): string {
  if (place.on === "plan") return place.file;
  return `${place.path}:${place.line}${place.side === "old" ? " (before the change)" : ""}`;
}

const CommentNumber = z.int().min(1).max(1_000_000_000);
const Key = z.string().min(1).max(100).optional().describe("Posting the same key again adds nothing");

export const NewComment = z.object({ place: CommentPlace, text: CommentText, key: Key });
export type NewComment = z.infer<typeof NewComment>;

export const Sending = z.object({
  discussions: z
    .array(z.object({ number: CommentNumber, revision: CommentNumber }))
    .min(1)
    .max(200)
    .describe("Each at the revision that was read. If one has changed since, nothing is sent"),
});
export type Sending = z.infer<typeof Sending>;

export const commentApi = {
  list: route({
    method: "GET",
    path: "/tasks/:task/comments",
    summary: "List the comments that people have posted on a task's plan and changes, with their replies",
    access: may("read", "task"),
    response: z.array(Discussion),
  }),
  post: route({
    method: "POST",
    path: "/tasks/:task/comments",
    summary: "Post comments for other people to read. Nothing goes to the agent",
    access: may("comment", "task"),
    body: z.object({ comments: z.array(NewComment).min(1).max(200) }),
    response: z.array(Discussion),
  }),
  reply: route({
    method: "POST",
    path: "/tasks/:task/comments/:comment/replies",
    summary: "Reply to a posted comment",
    access: may("comment", "task"),
    body: z.object({ text: CommentText, key: Key }),
    response: Discussion,
  }),
  edit: route({
    method: "PATCH",
    path: "/tasks/:task/comments/:comment",
    summary: "Reword a posted comment of your own",
    access: may("comment", "task"),
    body: z.object({ text: CommentText }),
    response: Discussion,
  }),
  remove: route({
    method: "DELETE",
    path: "/tasks/:task/comments/:comment",
    summary: "Delete a posted comment of your own. Replies to it stay",
    access: may("comment", "task"),
    response: Done,
  }),
  resolve: route({
    method: "PUT",
    path: "/tasks/:task/comments/:comment/resolved",
    summary: "Resolve a discussion, or reopen it. A viewer may do that only to one that they began",
    access: may("comment", "task"),
    body: z.object({ resolved: z.boolean() }),
    response: Discussion,
  }),
  send: route({
    method: "POST",
    path: "/tasks/:task/comments/send",
    summary: "Send discussions to the agent as one message. They are all on the plan, or all on the changes",
    access: may("work", "task"),
    body: Sending,
    response: Done,
  }),
};
