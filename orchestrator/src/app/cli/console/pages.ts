import { type Client, type Entry, type Stage, type Task, taskApi, threadApi } from "@deskhand/protocol";

const TASKS_A_PAGE = 500;

export async function* threadAfter(client: Client, task: string, seq: number): AsyncGenerator<Entry> {
  for (let after: number | undefined = seq; after !== undefined; ) {
    const page: { entries: Entry[]; more: boolean } = await client.call(threadApi.page, {
      task,
      query: { after, limit: 200 },
    });
    yield* page.entries;
    after = page.more ? page.entries.at(-1)?.seq : undefined;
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
