DROP INDEX "sandboxes_restless_index";--> statement-breakpoint
ALTER TABLE "sandboxes" ADD COLUMN "unsaved" jsonb;--> statement-breakpoint
ALTER TABLE "sandboxes" ADD COLUMN "damage" text;--> statement-breakpoint
CREATE INDEX "sandboxes_restless_index" ON "sandboxes" USING btree ("task_id") WHERE (wanted = 'running' or phase is not null
  or state not in ('none', 'sleeping', 'stopped', 'failed') or (wanted = 'stopped' and id is not null and state <> 'stopped'));--> statement-breakpoint
-- An earlier save did not say what it left out, so each volume is saved again before it may go.
UPDATE "sandboxes" SET "saved" = false WHERE "id" IS NOT NULL AND "phase" IS DISTINCT FROM 'destroying';
