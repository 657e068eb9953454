CREATE TABLE "pieces" (
	"task_id" text NOT NULL,
	"seq" integer NOT NULL,
	"revision" integer NOT NULL,
	"text" text NOT NULL,
	CONSTRAINT "pieces_task_id_seq_revision_pk" PRIMARY KEY("task_id","seq","revision")
);
--> statement-breakpoint
ALTER TABLE "pieces" ADD CONSTRAINT "pieces_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;