CREATE TABLE "recording_removals" (
	"task_id" text PRIMARY KEY NOT NULL,
	"before" timestamp (3) with time zone NOT NULL,
	"why" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "recording_segments" (
	"task_id" text NOT NULL,
	"started_at" timestamp (3) with time zone NOT NULL,
	"sandbox_start" bigint NOT NULL,
	"duration_ms" integer NOT NULL,
	"bytes" integer NOT NULL,
	"width" integer NOT NULL,
	"height" integer NOT NULL,
	"decoder" text NOT NULL,
	"offsets_ms" integer[] NOT NULL,
	"sizes" integer[] NOT NULL,
	"paused_after" boolean NOT NULL,
	CONSTRAINT "recording_segments_task_id_started_at_pk" PRIMARY KEY("task_id","started_at")
);
--> statement-breakpoint
ALTER TABLE "recording_removals" ADD CONSTRAINT "recording_removals_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "recording_segments" ADD CONSTRAINT "recording_segments_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;