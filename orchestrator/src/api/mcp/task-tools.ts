import { BUILT_IN_PROJECT, cut, MessageText, projectApi, Stage, taskApi, threadApi } from "@deskhand/protocol";
import * as z from "zod";
import { statusOf } from "./status.ts";
import { digestOf, fitting, PAGE_LENGTH, ProjectName, READS, result, TaskId, tool } from "./tool.ts";

/** Clients give a call up after 60 seconds. */
const MAX_WAIT_SECONDS = 45;
/** A wait is made of shorter ones, so that none holds up a server that is stopping. */
const STEP_SECONDS = 5;
const TASKS_A_PAGE = 50;

const Key = z.string().min(1).max(200);

export const listProjects = tool({
  name: "list_projects",
  title: "List projects",
  description:
    "List the projects that you can see, with their git repositories. Call this first, to find the project for start_task.",
  input: z.object({ offset: z.int().min(0).default(0).describe("nextOffset of the previous page") }),
  annotations: READS,
  async run({ offset }, api, signal) {
    const all = (await api.call(projectApi.list, { signal })).map(({ id, name, settings, repositories }) => ({
      ...{ id, name, description: cut(settings.description, 500) },
      repositories: repositories.map(({ name, url, baseBranch }) => ({ name, url: cut(url, 300), baseBranch })),
    }));
    const projects = fitting(all.slice(offset), PAGE_LENGTH);
    const end = offset + projects.length;
    return result({ projects, nextOffset: end < all.length ? end : undefined });
  },
});

export const listTasks = tool({
  name: "list_tasks",
  title: "List tasks",
  description: `List tasks, newest first, ${TASKS_A_PAGE} at a time. Use it to find a task that was started earlier.`,
  input: z.object({
    project: ProjectName.optional(),
    stage: Stage.optional(),
    before: z.string().max(100).optional().describe("nextBefore of the previous page"),
  }),
  annotations: READS,
  async run(filter, api, signal) {
    const found = await api.call(taskApi.list, { query: { ...filter, limit: TASKS_A_PAGE + 1 }, signal });
    const tasks = found.slice(0, TASKS_A_PAGE).map(({ id, projectId, number, title, stage, settled, needs }) => ({
      ...{ id, projectId, number, title, stage },
      working: !settled,
      needs: needs?.kind,
    }));
    return result({ tasks, nextBefore: found.length > TASKS_A_PAGE ? tasks.at(-1)?.id : undefined });
  },
});

export const startTask = tool({
  name: "start_task",
  title: "Start a task",
  description:
    "Hand a piece of work to a coding agent, which does it on a new branch in a sandbox of its own. " +
    "Returns at once; follow it with wait_for_task. The agent sees the project's repositories and your prompt, " +
    "and nothing of your conversation or files, so say what to change, why, and how to check it.",
  input: z.object({
    project: ProjectName.describe(
      `A name or id from list_projects, or "${BUILT_IN_PROJECT.id}" for work that needs no repository`,
    ),
    prompt: MessageText.describe("The whole assignment, in Markdown"),
    key: Key.describe(
      "A name that you make up for this request. Repeating a call with the same key and arguments returns " +
        "the same task and starts no second one, so retry that way after an error or a time-out",
    ),
    title: z.string().min(1).max(200).optional().describe("By default, the start of the prompt"),
    base: z.string().min(1).max(250).optional().describe("The branch to start from. By default, the project's"),
    plan: z
      .boolean()
      .default(false)
      .describe("Have the agent write a plan first. It then changes no code until a person has approved that"),
  }),
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  async run({ project, prompt, key, title, base, plan }, api, signal) {
    // A model may think of the same key for other work.
    const body = { prompt, title, base, skipPlan: !plan, key: digestOf([key, prompt, title, base, plan]) };
    return result(statusOf(await api.call(taskApi.create, { project, body, signal }), api));
  },
});

export const waitForTask = tool({
  name: "wait_for_task",
  title: "Wait for a task",
  description:
    "Wait until a task's agent has stopped and its checks have ended, or it needs an answer, and return its state. " +
    "Tasks take minutes: while timedOut is true, call this again. The field next says what to do then.",
  input: z.object({
    task: TaskId,
    seconds: z
      .number()
      .min(0)
      .default(MAX_WAIT_SECONDS)
      .describe(`How long to wait. More than ${MAX_WAIT_SECONDS} counts as ${MAX_WAIT_SECONDS}, and 0 only looks`),
  }),
  annotations: READS,
  async run({ task: id, seconds }, api, signal) {
    const deadline = Date.now() + Math.min(seconds, MAX_WAIT_SECONDS) * 1000;
    for (;;) {
      const query = { seconds: Math.max(0, Math.min(STEP_SECONDS, (deadline - Date.now()) / 1000)) };
      const { timedOut, task } = await api.call(taskApi.wait, { task: id, query, signal });
      if (!timedOut || Date.now() >= deadline) return result({ timedOut, ...statusOf(task, api) });
    }
  },
});

export const sendMessage = tool({
  name: "send_message",
  title: "Send a message",
  description:
    "Send a task's agent a correction, a further request, or the answer to its question; then call wait_for_task. " +
    "A message never approves a plan, a command or a host: only a person can, in Deskhand.",
  input: z.object({
    task: TaskId,
    text: MessageText,
    queue: z
      .boolean()
      .default(false)
      .describe("Deliver it once the agent has finished what it is doing. Leave it false to answer a question"),
    key: Key.optional().describe("A name that you make up. The same key and text again sends nothing"),
  }),
  annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  async run({ task, text, queue, key }, api, signal) {
    const body = { text, mode: queue ? "queue" : "redirect", key: key && digestOf([key, text]) } as const;
    await api.call(threadApi.say, { task, body, signal });
    return result({ sent: true, next: "Call wait_for_task." });
  },
});
