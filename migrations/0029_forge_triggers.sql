CREATE TABLE "forge_events" (
	"automation_id" text NOT NULL,
	"repository_id" text NOT NULL,
	"kind" text NOT NULL,
	"number" integer NOT NULL,
	"key" text NOT NULL,
	"run_id" text,
	"answer_id" text,
	"answered" text,
	"problem" text,
	"retry_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "forge_events_pk" PRIMARY KEY("automation_id","repository_id","kind","number","key"),
	CONSTRAINT "forge_events_run_id_unique" UNIQUE("run_id")
);
--> statement-breakpoint
CREATE TABLE "forge_watches" (
	"automation_id" text NOT NULL,
	"repository_id" text NOT NULL,
	"cursor" timestamp (3) with time zone NOT NULL,
	"seen" jsonb NOT NULL,
	CONSTRAINT "forge_watches_automation_id_repository_id_pk" PRIMARY KEY("automation_id","repository_id")
);
--> statement-breakpoint
ALTER TABLE "forge_events" ADD CONSTRAINT "forge_events_automation_id_automations_id_fk" FOREIGN KEY ("automation_id") REFERENCES "public"."automations"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "forge_events" ADD CONSTRAINT "forge_events_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "forge_events" ADD CONSTRAINT "forge_events_run_id_automation_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."automation_runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "forge_watches" ADD CONSTRAINT "forge_watches_automation_id_automations_id_fk" FOREIGN KEY ("automation_id") REFERENCES "public"."automations"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "forge_watches" ADD CONSTRAINT "forge_watches_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "forge_events_created_at_index" ON "forge_events" USING btree ("created_at");