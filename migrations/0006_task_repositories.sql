CREATE TABLE "task_repositories" (
	"task_id" text NOT NULL,
	"repository_id" text NOT NULL,
	"base_branch" text NOT NULL,
	"is_primary" boolean NOT NULL,
	CONSTRAINT "task_repositories_task_id_repository_id_pk" PRIMARY KEY("task_id","repository_id")
);
--> statement-breakpoint
ALTER TABLE "repositories" DROP CONSTRAINT "repositories_project_id_name_unique";--> statement-breakpoint
ALTER TABLE "repositories" ADD COLUMN "removed_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "task_repositories" ADD CONSTRAINT "task_repositories_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "task_repositories" ADD CONSTRAINT "task_repositories_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "task_repositories_repository_id_base_branch_index" ON "task_repositories" USING btree ("repository_id","base_branch");--> statement-breakpoint
CREATE UNIQUE INDEX "repositories_project_id_name_index" ON "repositories" USING btree ("project_id","name") WHERE "repositories"."removed_at" is null;--> statement-breakpoint
-- A task that has started pins what its project has now. Its primary repository is the one that it pushed its plan to.
INSERT INTO "task_repositories" ("task_id", "repository_id", "base_branch", "is_primary")
SELECT t."id", r."id", r."base_branch",
	row_number() OVER (PARTITION BY t."id" ORDER BY plan."task_id" IS NULL, r."is_primary" DESC, r."created_at", r."name") = 1
FROM "tasks" t
JOIN "repositories" r ON r."project_id" = t."project_id"
LEFT JOIN "branches" plan ON plan."task_id" = t."id" AND plan."repository_id" = r."id" AND plan."name" = 'helix-specs'
WHERE NOT t."trial" AND coalesce(t."cancelled_from", t."stage") <> 'backlog';
