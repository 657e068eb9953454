ALTER TABLE "audit_entries" RENAME TO "events";--> statement-breakpoint
ALTER SEQUENCE "audit_entries_id_seq" RENAME TO "events_id_seq";--> statement-breakpoint
ALTER INDEX "audit_entries_pkey" RENAME TO "events_pkey";--> statement-breakpoint
ALTER INDEX "audit_entries_task_id_id_index" RENAME TO "events_task_id_id_index";--> statement-breakpoint
ALTER INDEX "audit_entries_project_id_id_index" RENAME TO "events_project_id_id_index";--> statement-breakpoint
ALTER INDEX "audit_entries_created_at_index" RENAME TO "events_created_at_index";--> statement-breakpoint
ALTER TABLE "events" ALTER COLUMN "text" DROP NOT NULL;--> statement-breakpoint
ALTER TABLE "events" ADD COLUMN "data" jsonb;--> statement-breakpoint
CREATE INDEX "events_deeds_index" ON "events" USING btree ("id") WHERE "events"."text" is not null;