import { sql } from "drizzle-orm";
import { bigint, boolean, customType, index, integer, pgTable, primaryKey, text, unique } from "drizzle-orm/pg-core";
import { createdAt, moment } from "../../base/db/columns.ts";
import { projects } from "../../work/projects/tables.ts";
import { taskReference, tasks } from "../../work/tasks/tables.ts";

/** Text that sorts by its bytes whatever the database's locale, so that all below a folder is one range. */
const bytewise = customType<{ data: string; driverData: Buffer }>({
  dataType: () => "bytea",
  toDriver: (value) => Buffer.from(value),
  fromDriver: (value) => value.toString(),
});
const bytes = (name: string) => bigint(name, { mode: "number" }).notNull();

/** One tree of files: a project's, the installation's, or the uploads that wait for a message. */
export const stores = pgTable("stores", {
  id: text("id").primaryKey(),
  projectId: text("project_id").references(() => projects.id, { onDelete: "cascade" }),
  /** Writes raise it and deletes leave it, so the true sum is needed only near the quota. */
  bytesAtMost: bytes("bytes_at_most").default(0),
});

export const files = pgTable(
  "files",
  {
    id: text("id").primaryKey(),
    storeId: text("store_id")
      .notNull()
      .references(() => stores.id, { onDelete: "cascade" }),
    /** Empty at the root. */
    parentId: text("parent_id").notNull(),
    path: bytewise("path").notNull(),
    isFile: boolean("is_file").notNull(),
    /** Set on a task's folder and on all below it. */
    taskId: text("task_id").references(() => tasks.id, { onDelete: "cascade" }),
    /** It is in the Library. */
    output: boolean("output").notNull().default(false),
    /** These three repeat the newest version. */
    version: integer("version").notNull().default(0),
    size: bytes("size").default(0),
    hash: text("hash"),
    updatedAt: moment("updated_at").notNull().defaultNow(),
  },
  (table) => [
    unique().on(table.storeId, table.path),
    index().on(table.storeId, table.parentId, table.isFile, table.path),
    index().on(table.taskId),
    index("files_library_index").on(table.updatedAt, table.id).where(sql`${table.output}`),
  ],
);
export type FileRow = typeof files.$inferSelect;

export const fileVersions = pgTable(
  "file_versions",
  {
    fileId: text("file_id")
      .notNull()
      .references(() => files.id, { onDelete: "cascade" }),
    version: integer("version").notNull(),
    size: bytes("size"),
    hash: text("hash").notNull(),
    createdAt: createdAt(),
  },
  (table) => [primaryKey({ columns: [table.fileId, table.version] }), index().on(table.hash)],
);

/** What a sandbox last sent for each path. An output that a person moved or deleted does not come back unchanged. */
export const syncedFiles = pgTable(
  "synced_files",
  { taskId: taskReference(), path: text("path").notNull(), size: bytes("size"), hash: text("hash").notNull() },
  (table) => [primaryKey({ columns: [table.taskId, table.path] })],
);
