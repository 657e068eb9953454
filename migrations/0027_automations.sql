CREATE TABLE "automation_files" (
	"run_id" text PRIMARY KEY NOT NULL,
	"bytes" "bytea" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "automation_runs" (
	"id" text PRIMARY KEY NOT NULL,
	"serial" bigserial NOT NULL,
	"automation_id" text NOT NULL,
	"trigger" text NOT NULL,
	"key" text NOT NULL,
	"again_of" text,
	"state" text NOT NULL,
	"reason" text,
	"times" integer DEFAULT 1 NOT NULL,
	"title" text,
	"note" text,
	"source" text,
	"continue" text,
	"file_name" text,
	"task_id" text,
	"offered" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"started_at" timestamp (3) with time zone,
	"ended_at" timestamp (3) with time zone,
	CONSTRAINT "automation_runs_task_id_unique" UNIQUE("task_id"),
	CONSTRAINT "automation_runs_automation_id_key_unique" UNIQUE("automation_id","key")
);
--> statement-breakpoint
CREATE TABLE "automations" (
	"id" text PRIMARY KEY NOT NULL,
	"project_id" text NOT NULL,
	"name" text NOT NULL,
	"maker_id" text NOT NULL,
	"prompt" text NOT NULL,
	"skip_plan" boolean NOT NULL,
	"base" text,
	"agent" text,
	"provider" text,
	"model" text,
	"cron" text,
	"timezone" text NOT NULL,
	"next_at" timestamp (3) with time zone,
	"secret" text,
	"label" text,
	"mention" text,
	"listening_since" timestamp (3) with time zone NOT NULL,
	"budget_tokens" bigint,
	"budget_cost" double precision,
	"runs_per_day" integer NOT NULL,
	"pull_request" boolean NOT NULL,
	"paused" text,
	"problem" text,
	"failures" integer DEFAULT 0 NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "automations_project_id_name_unique" UNIQUE("project_id","name")
);
--> statement-breakpoint
ALTER TABLE "automation_files" ADD CONSTRAINT "automation_files_run_id_automation_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."automation_runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "automation_runs" ADD CONSTRAINT "automation_runs_automation_id_automations_id_fk" FOREIGN KEY ("automation_id") REFERENCES "public"."automations"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "automation_runs" ADD CONSTRAINT "automation_runs_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "automations" ADD CONSTRAINT "automations_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "automations" ADD CONSTRAINT "automations_maker_id_users_id_fk" FOREIGN KEY ("maker_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "automation_runs_automation_id_serial_index" ON "automation_runs" USING btree ("automation_id","serial");--> statement-breakpoint
CREATE INDEX "automation_runs_automation_id_started_at_index" ON "automation_runs" USING btree ("automation_id","started_at");--> statement-breakpoint
CREATE INDEX "automation_runs_open_index" ON "automation_runs" USING btree ("automation_id") WHERE "automation_runs"."ended_at" is null;