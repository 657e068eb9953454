CREATE TABLE "environment_logs" (
	"project_id" text PRIMARY KEY NOT NULL,
	"build" text NOT NULL,
	"text" text NOT NULL,
	"end" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "environments" (
	"project_id" text PRIMARY KEY NOT NULL,
	"built" jsonb,
	"failure" jsonb,
	"wanted_by" text,
	"used_at" timestamp (3) with time zone,
	"script" text
);
--> statement-breakpoint
ALTER TABLE "projects" ADD COLUMN "yaml_setup" text;--> statement-breakpoint
ALTER TABLE "environment_logs" ADD CONSTRAINT "environment_logs_project_id_environments_project_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."environments"("project_id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "environments" ADD CONSTRAINT "environments_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE cascade ON UPDATE no action;