import type { Channel } from "@deskhand/protocol";
import { boolean, index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import { userReference } from "../../work/people/tables.ts";
import { sessions } from "../../work/sessions/tables.ts";
import type { Item } from "./compose.ts";

export const channels = pgTable("notification_channels", {
  id: text("id").primaryKey(),
  userId: userReference(),
  /** A browser is pushed to only for as long as it is signed in. */
  sessionId: text("session_id").references(() => sessions.id, { onDelete: "cascade" }),
  kind: text("kind").$type<Channel["kind"]>().notNull(),
  name: text("name").notNull(),
  /** A `Target`, as JSON. */
  sealedTarget: text("sealed_target").notNull(),
  /** Where its person reached the server, for links while `DESKHAND_URL` is not set. */
  origin: text("origin").notNull(),
  needs: boolean("needs").notNull(),
  finished: boolean("finished").notNull(),
  problem: text("problem"),
  /** Messages that have failed in a row. */
  failures: integer("failures").notNull().default(0),
  retryAt: moment("retry_at"),
  createdAt: createdAt(),
});
export type ChannelRow = typeof channels.$inferSelect;

/** A task is read again when its notice is sent, so only what tells whether that still holds is kept. */
export type News =
  | { kind: "need"; taskId: string; turn: number; mark: string }
  | { kind: "answer"; taskId: string; turn: number }
  | { kind: "merge" | "pull"; taskId: string }
  | { kind: "word"; projectId: string; item: Item };

/** What waits to be sent. */
export const notices = pgTable(
  "notices",
  {
    id: text("id").primaryKey(),
    channelId: text("channel_id")
      .notNull()
      .references(() => channels.id, { onDelete: "cascade" }),
    news: jsonb("news").$type<News>().notNull(),
    /** When it was queued, or last found too early to send. */
    since: moment("since").notNull(),
    createdAt: createdAt(),
  },
  (table) => [index().on(table.channelId)],
);
export type NoticeRow = typeof notices.$inferSelect;
