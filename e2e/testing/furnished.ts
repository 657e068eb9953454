import {
  accessApi,
  automationApi,
  type Client,
  commentApi,
  fileApi,
  integrationApi,
  notificationApi,
  recordingApi,
  scopes,
  secretApi,
  sessionApi,
  shareApi,
  tokenApi,
  webhookApi,
} from "@deskhand/protocol";
import { expect } from "@playwright/test";
import { withChecks } from "./checks.ts";
import type { Ids } from "./doors.ts";
import type { TestServer } from "./server.ts";
import type { TestTask } from "./task.ts";
import { makeUpstream } from "./upstream.ts";

/** Parameters that name what belongs to the whole installation, or to nobody. */
export const SHARED_PARAMS = ["agent", "forge", "name", "person", "port", "provider", "skill", "user"];

export interface Furnished {
  task: TestTask;
  /** A real id for every other parameter of a path. A new kind of id takes one line there. */
  ids: Ids;
  /** The other ways in which a path can name the project. */
  aliases: Ids[];
}

interface Plan {
  /** Is in every text. */
  word: string;
  /** What is counted within a task goes up to this. */
  count: number;
  /** Whose webhook and channel they are, and where they send. */
  keeper: Client;
  receiver: string;
}

/** A project with one of everything. */
export async function furnish(server: TestServer, { word, count, keeper, receiver }: Plan): Promise<Furnished> {
  const { api } = server;
  const url = `${receiver}/${word}`;
  const { id: webhook } = await keeper.call(webhookApi.add, { body: { url } });
  await keeper.call(webhookApi.test, { webhook });
  const { id: channel } = await keeper.call(notificationApi.add, { body: { kind: "chat", address: url } });
  const upstream = makeUpstream(`${server.folder}/${word}/${word}-app.git`, { "README.md": `# ${word}\n` });
  const made = await server.addProject({ name: `${word}-project`, upstream, settings: withChecks({ [word]: "true" }) });
  const project = made.id;
  const work = `$ echo ${word} | tee ${word}.txt ~/outputs/${word}.txt && git add . && git commit -m ${word} && git push`;
  const task = await server.startTask(work, { project: made, title: `The ${word} task` });
  await task.settled();
  for (let turn = 1; turn < count; turn++) await task.say(`@say More ${word}.`).then(() => task.settled());
  await task.until(({ recording, checks }) => !recording && checks[0]?.state === "passed");

  const { id } = task;
  const scope = scopes.task(id);
  const output = () => api.call(fileApi.find, { scope, query: { path: `outputs/${word}.txt` } });
  await expect(output).toPass();
  const [segment] = (await api.call(recordingApi.segments, { task: id })).segments;
  const secret = { project, secret: word.toUpperCase(), body: { value: "a-long-secret", hosts: ["api.example"] } };
  const integration = { url, access: { kind: "oauth" } } as const;
  const place = {
    on: "changes",
    repository: `${word}-app`,
    path: `${word}.txt`,
    side: "new",
    line: 1,
    quote: word,
  } as const;
  await api.call(commentApi.post, { task: id, body: { comments: Array(count).fill({ place, text: word }) } });
  // Its runs fail at once, and so start no sandbox.
  const automation = { name: word, prompt: word, base: "no-such-branch" };
  await api.call(automationApi.add, { project, body: automation });
  await fetch((await api.call(accessApi.link, {})).url, { redirect: "manual" });
  const ids = {
    ...{ project, task: id, scope, webhook, channel, turn: String(count), comment: String(count), check: word },
    repository: made.repositories[0]?.id ?? "",
    commit: upstream.git("rev-parse", task.branch),
    file: (await output()).id,
    segment: String(Date.parse(segment?.startedAt ?? "")),
    share: (await api.call(shareApi.create, { task: id, body: {} })).id,
    secret: (await api.call(secretApi.set, secret)).name,
    integration: (await api.call(integrationApi.connect, { project, integration: word, body: integration })).name,
    session: (await api.call(sessionApi.list, {}))[0]?.id ?? "",
    delivery: (await keeper.call(webhookApi.log, { webhook }))[0]?.id ?? "",
    automation: word,
    run: (await api.call(automationApi.run, { project, automation: word, body: {} })).id,
    token: (await api.call(tokenApi.create, { body: { name: word, project } })).id,
  };
  const aliases = [{ project: made.name, scope: scopes.project(made.name) }, { scope: scopes.project(project) }];
  return { task, ids, aliases };
}
