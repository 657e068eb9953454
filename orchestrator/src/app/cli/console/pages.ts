import {
  type Client,
  type Entry,
  fileApi,
  type Stage,
  type StoredFile,
  type Task,
  taskApi,
  threadApi,
} from "@deskhand/protocol";

const TASKS_A_PAGE = 500;

export async function threadAfter(client: Client, task: string, seq: number): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (;;) {
    const page = await client.call(threadApi.page, { task, query: { after: entries.at(-1)?.seq ?? seq, limit: 200 } });
    entries.push(...page.entries);
    if (!page.more || page.entries.length === 0) return entries;
  }
}

export async function allFiles(client: Client, scope: string, path: string, recursive: boolean): Promise<StoredFile[]> {
  const entries: StoredFile[] = [];
  for (let after: string | undefined; ; ) {
    const page = await client.call(fileApi.list, { scope, query: { after, path, recursive, limit: 1000 } });
    entries.push(...page.entries);
    if (page.next === null) return entries;
    after = page.next;
  }
}

export async function allTasks(client: Client, filter: { project?: string; stage?: Stage }): Promise<Task[]> {
  const tasks: Task[] = [];
  for (;;) {
    const page = await client.call(taskApi.list, {
      query: { ...filter, limit: TASKS_A_PAGE, before: tasks.at(-1)?.id },
    });
    tasks.push(...page);
    if (page.length < TASKS_A_PAGE) return tasks;
  }
}
