CREATE TABLE "search_terms" (
	"task_id" text NOT NULL,
	"part" integer NOT NULL,
	"split" boolean DEFAULT false NOT NULL,
	"project_id" text NOT NULL,
	"serial" bigint NOT NULL,
	"terms" "tsvector" NOT NULL,
	CONSTRAINT "search_terms_task_id_part_pk" PRIMARY KEY("task_id","part")
);
--> statement-breakpoint
ALTER TABLE "tasks" ADD COLUMN "indexed_title" text;--> statement-breakpoint
ALTER TABLE "entries" ADD COLUMN "indexed_revision" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "search_terms" ADD CONSTRAINT "search_terms_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "search_terms_serial_index" ON "search_terms" USING btree ("serial");--> statement-breakpoint
CREATE INDEX "search_terms_terms_index" ON "search_terms" USING gin ("terms") WITH (fastupdate=off);--> statement-breakpoint
CREATE INDEX "search_terms_split_index" ON "search_terms" USING gin ("terms") WITH (fastupdate=off) WHERE "search_terms"."split";--> statement-breakpoint
CREATE INDEX "tasks_unindexed_index" ON "tasks" USING btree ("id") WHERE "tasks"."indexed_title" is distinct from "tasks"."title";--> statement-breakpoint
CREATE INDEX "entries_unindexed_index" ON "entries" USING btree ("task_id","seq") WHERE "entries"."indexed_revision" < "entries"."revision";