CREATE TABLE "approvals" (
	"task_id" text NOT NULL,
	"user_id" text NOT NULL,
	"work" jsonb NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "approvals_task_id_user_id_pk" PRIMARY KEY("task_id","user_id")
);
--> statement-breakpoint
CREATE TABLE "own_forge_tokens" (
	"user_id" text NOT NULL,
	"forge" text NOT NULL,
	"url" text NOT NULL,
	"account" text NOT NULL,
	"token" text NOT NULL,
	"problem" text,
	CONSTRAINT "own_forge_tokens_user_id_forge_pk" PRIMARY KEY("user_id","forge")
);
--> statement-breakpoint
CREATE TABLE "monthly_budgets" (
	"user_id" text PRIMARY KEY NOT NULL,
	"tokens" bigint,
	"cost" double precision
);
--> statement-breakpoint
CREATE TABLE "steerers" (
	"task_id" text NOT NULL,
	"person_id" text NOT NULL,
	CONSTRAINT "steerers_task_id_person_id_pk" PRIMARY KEY("task_id","person_id")
);
--> statement-breakpoint
ALTER TABLE "spending" DROP CONSTRAINT "spending_task_id_turn_provider_model_unique";--> statement-breakpoint
ALTER TABLE "spending" DROP CONSTRAINT "spending_project_id_projects_id_fk";
--> statement-breakpoint
ALTER TABLE "spending" ALTER COLUMN "project_id" DROP NOT NULL;--> statement-breakpoint
ALTER TABLE "pull_requests" ADD COLUMN "opened_as" text;--> statement-breakpoint
ALTER TABLE "spending" ADD COLUMN "person_id" text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE "spending" ADD COLUMN "month" text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "approved_by" text;--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "created_by" text;--> statement-breakpoint
ALTER TABLE "turns" ADD COLUMN "charged_to" text;--> statement-breakpoint
ALTER TABLE "approvals" ADD CONSTRAINT "approvals_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "approvals" ADD CONSTRAINT "approvals_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "own_forge_tokens" ADD CONSTRAINT "own_forge_tokens_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "own_forge_tokens" ADD CONSTRAINT "own_forge_tokens_forge_forges_name_fk" FOREIGN KEY ("forge") REFERENCES "public"."forges"("name") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "monthly_budgets" ADD CONSTRAINT "monthly_budgets_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "steerers" ADD CONSTRAINT "steerers_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "spending" ADD CONSTRAINT "spending_project_id_projects_id_fk" FOREIGN KEY ("project_id") REFERENCES "public"."projects"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "spending_month_person_id_index" ON "spending" USING btree ("month","person_id");--> statement-breakpoint
ALTER TABLE "spending" ADD CONSTRAINT "spending_account_unique" UNIQUE("task_id","turn","provider","model","person_id","month");--> statement-breakpoint
UPDATE "tasks" SET "created_by" = 'owner' WHERE "review_of" IS NULL;
