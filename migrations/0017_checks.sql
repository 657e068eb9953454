CREATE TABLE "check_logs" (
	"task_id" text NOT NULL,
	"name" text NOT NULL,
	"on_base" boolean NOT NULL,
	"run" text NOT NULL,
	"text" text NOT NULL,
	"end" integer NOT NULL,
	CONSTRAINT "check_logs_task_id_name_on_base_pk" PRIMARY KEY("task_id","name","on_base")
);
--> statement-breakpoint
CREATE TABLE "check_runs" (
	"task_id" text PRIMARY KEY NOT NULL,
	"id" text NOT NULL,
	"checks" json NOT NULL,
	"pending" boolean NOT NULL,
	"for_agent" boolean NOT NULL,
	"rounds" integer NOT NULL,
	"told_seq" integer,
	"base" json
);
--> statement-breakpoint
ALTER TABLE "check_logs" ADD CONSTRAINT "check_logs_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "check_runs" ADD CONSTRAINT "check_runs_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "check_runs_pending_index" ON "check_runs" USING btree ("task_id") WHERE "check_runs"."pending";