import type { Author } from "@deskhand/protocol";
import { integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";

/** One row. */
export const installation = pgTable("installation", {
  row: integer("row").primaryKey().default(1),
  id: text("id").notNull(),
  author: jsonb("author").$type<Author>(),
});
