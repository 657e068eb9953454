import type { Need, Task } from "@deskhand/protocol";
import { type Column, type SQL, sql } from "drizzle-orm";

/** The agent has finished with no plan, change or output, and no person has taken the task in hand. */
export const foundNothing = (taskId: Column | SQL): SQL<boolean> => sql`exists (
  select from tasks t
  cross join lateral (select * from turns where task_id = t.id order by number desc limit 1) latest
  where t.id = ${taskId} and t.stage in ('planning', 'implementing', 'cancelled')
    and t.next_stage is null and t.approved_commit is null
    and latest.state = 'concluded' and latest.outcome = 'completed' and not latest.changed and not latest.abandoned
    and not exists (select from files f where f.task_id = t.id and f.output)
    and (select count(*) from entries e where e.task_id = t.id and e.detail->>'author' = 'person') = 1)`;

/** The automation that started the task in this column. */
export const automationOf = (taskId: Column): SQL<Task["automation"]> => sql`(
  select json_build_object('id', a.id, 'name', a.name, 'trigger', r.trigger,
    'quiet', case when r.state in ('working', 'quiet') then ${foundNothing(taskId)} else false end)
  from automation_runs r join automations a on a.id = r.automation_id where r.task_id = ${taskId})`;

/** Without this, it would wait for a reply until its run was closed. */
export const quietNeed = ({ automation }: Pick<Task, "automation">): Need | null | undefined =>
  automation?.quiet ? null : undefined;
