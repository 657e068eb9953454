ALTER TABLE "tasks" ADD COLUMN "creation_key" text;--> statement-breakpoint
CREATE INDEX "tasks_creation_key_index" ON "tasks" USING btree ("creation_key") WHERE "tasks"."creation_key" is not null;