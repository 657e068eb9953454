ALTER TABLE "turns" ADD COLUMN "started_at" timestamp (3) with time zone DEFAULT now() NOT NULL;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "ended_at" timestamp (3) with time zone;--> statement-breakpoint
UPDATE "turns" t SET "started_at" = least(t.active_at, now(), greatest(
	(SELECT min(e.created_at) FROM "entries" e WHERE e.turn_id = t.id),
	(SELECT p.active_at FROM "turns" p WHERE p.task_id = t.task_id AND p.number = t.number - 1)
));--> statement-breakpoint
UPDATE "turns" SET "ended_at" = least("active_at", now()) WHERE "state" <> 'open';
