CREATE TABLE "unresolved" (
	"task_id" text PRIMARY KEY NOT NULL,
	"handed_back" boolean DEFAULT false NOT NULL,
	"text" text
);
--> statement-breakpoint
CREATE TABLE "restacks" (
	"task_id" text NOT NULL,
	"repository_id" text NOT NULL,
	"former_bases" text[] DEFAULT '{}' NOT NULL,
	"due" boolean NOT NULL,
	"stale_head" text,
	CONSTRAINT "restacks_task_id_repository_id_pk" PRIMARY KEY("task_id","repository_id")
);
--> statement-breakpoint
ALTER TABLE "branches" ADD COLUMN "replaced" text[] DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE "unresolved" ADD CONSTRAINT "unresolved_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "restacks" ADD CONSTRAINT "restacks_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "restacks" ADD CONSTRAINT "restacks_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "restacks_repository_id_index" ON "restacks" USING btree ("repository_id");--> statement-breakpoint
CREATE INDEX "restacks_due_index" ON "restacks" USING btree ("task_id") WHERE "restacks"."due";--> statement-breakpoint
CREATE INDEX "tasks_branch_index" ON "tasks" USING btree ("branch");