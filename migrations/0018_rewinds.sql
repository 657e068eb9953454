CREATE TABLE "rewinds" (
	"id" text PRIMARY KEY NOT NULL,
	"serial" bigserial NOT NULL,
	"task_id" text NOT NULL,
	"before" integer,
	"undoes" text,
	"checkpoint" text NOT NULL,
	"state" text DEFAULT 'wanted' NOT NULL,
	"problem" text,
	"actor" jsonb NOT NULL,
	"asked_seq" integer NOT NULL,
	"attempt" integer,
	"heads" jsonb DEFAULT '{}'::jsonb NOT NULL,
	"departure" jsonb,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "integration_calls" (
	"task_id" text NOT NULL,
	"integration" text NOT NULL,
	"tool" text NOT NULL,
	"last_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "integration_calls_task_id_integration_tool_pk" PRIMARY KEY("task_id","integration","tool")
);
--> statement-breakpoint
ALTER TABLE "sandboxes" ADD COLUMN "rewinding" text;--> statement-breakpoint
ALTER TABLE "entries" ADD COLUMN "abandoned" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "abandoned" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "rewinds" ADD CONSTRAINT "rewinds_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "integration_calls" ADD CONSTRAINT "integration_calls_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "rewinds_task_id_serial_index" ON "rewinds" USING btree ("task_id","serial");--> statement-breakpoint
CREATE INDEX "sandboxes_rewinding_index" ON "sandboxes" USING btree ("task_id") WHERE "sandboxes"."rewinding" is not null;