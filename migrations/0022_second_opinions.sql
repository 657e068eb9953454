CREATE TABLE "opinion_comments" (
	"task_id" text NOT NULL,
	"number" integer NOT NULL,
	"opinion_id" text NOT NULL,
	"repository" text NOT NULL,
	"path" text NOT NULL,
	"side" text NOT NULL,
	"line" integer NOT NULL,
	"quote" text NOT NULL,
	"text" text NOT NULL,
	"state" text DEFAULT 'draft' NOT NULL,
	"edited" boolean DEFAULT false NOT NULL,
	CONSTRAINT "opinion_comments_task_id_number_pk" PRIMARY KEY("task_id","number")
);
--> statement-breakpoint
CREATE TABLE "opinions" (
	"id" text PRIMARY KEY NOT NULL,
	"task_id" text NOT NULL,
	"reviewed" jsonb NOT NULL,
	"agent" text NOT NULL,
	"model" jsonb,
	"state" text NOT NULL,
	"reason" text,
	"summary" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"started_at" timestamp (3) with time zone,
	"ended_at" timestamp (3) with time zone
);
--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "review_of" text;--> statement-breakpoint
ALTER TABLE "opinion_comments" ADD CONSTRAINT "opinion_comments_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "opinion_comments" ADD CONSTRAINT "opinion_comments_opinion_id_opinions_id_fk" FOREIGN KEY ("opinion_id") REFERENCES "public"."opinions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "opinions" ADD CONSTRAINT "opinions_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "opinion_comments_opinion_id_index" ON "opinion_comments" USING btree ("opinion_id");--> statement-breakpoint
CREATE INDEX "opinions_task_id_created_at_index" ON "opinions" USING btree ("task_id","created_at");--> statement-breakpoint
CREATE UNIQUE INDEX "opinions_open_index" ON "opinions" USING btree ("task_id") WHERE "opinions"."ended_at" is null;--> statement-breakpoint
CREATE INDEX "tasks_review_of_index" ON "tasks" USING btree ("review_of") WHERE "tasks"."review_of" is not null;