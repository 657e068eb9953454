ALTER TABLE "turns" ADD COLUMN "after_seq" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "last_request" jsonb;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "nudges" jsonb DEFAULT '[]'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "nudging" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "retry_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "retries" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "summary" text;--> statement-breakpoint
CREATE INDEX "turns_retry_index" ON "turns" USING btree ("retry_at") WHERE "turns"."retry_at" is not null;--> statement-breakpoint
UPDATE "turns" t SET "after_seq" = m.seq
FROM (SELECT turn_id, max(seq) AS seq FROM "entries" WHERE turn_id IS NOT NULL GROUP BY turn_id) m
WHERE m.turn_id = t.id;--> statement-breakpoint
UPDATE "turns" t SET "summary" = (
	SELECT left(e.text, 8000) FROM "entries" e
	WHERE e.task_id = t.task_id AND e.seq > t.after_seq AND e.detail->>'kind' = 'reply' ORDER BY e.seq DESC LIMIT 1
) WHERE t.outcome = 'completed'
	AND NOT EXISTS (SELECT 1 FROM "turns" later WHERE later.task_id = t.task_id AND later.number > t.number);--> statement-breakpoint
UPDATE "turns" SET "outcome" = 'interrupted' WHERE "state" = 'concluded' AND "outcome" IS NULL;
