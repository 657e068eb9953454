CREATE INDEX "entries_time_index" ON "entries" USING btree ("task_id","created_at");--> statement-breakpoint
CREATE INDEX "entries_marks_index" ON "entries" USING btree ("task_id",(case
  when key like 'notice:restart:%' then 'restart'
  when detail->'tool'->>'status' = 'failed' or detail->>'level' = 'error' then 'failure'
  when detail->>'kind' in ('message', 'question', 'permission') then 'message'
  when detail->'tool'->>'kind' = 'edit' then 'edit'
  when detail->'tool'->>'kind' = 'execute' then 'command' end),"created_at");