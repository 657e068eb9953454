ALTER TABLE "turns" ADD COLUMN "answered" boolean DEFAULT false NOT NULL;--> statement-breakpoint
UPDATE "turns" SET "answered" = "started";
