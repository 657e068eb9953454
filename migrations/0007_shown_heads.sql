CREATE TABLE "shown_heads" (
	"task_id" text NOT NULL,
	"repository_id" text NOT NULL,
	"head" text,
	"theirs" text,
	CONSTRAINT "shown_heads_task_id_repository_id_pk" PRIMARY KEY("task_id","repository_id")
);
--> statement-breakpoint
ALTER TABLE "shown_heads" ADD CONSTRAINT "shown_heads_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shown_heads" ADD CONSTRAINT "shown_heads_repository_id_repositories_id_fk" FOREIGN KEY ("repository_id") REFERENCES "public"."repositories"("id") ON DELETE cascade ON UPDATE no action;