import { open } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { type NoticeLevel, packagesOf } from "@deskhand/protocol";
import { Architecture } from "@deskhand/protocol/link";
import type { Db } from "../../base/db/db.ts";
import { notFound } from "../../base/errors.ts";
import type { Transact } from "../../base/events/transact.ts";
import type { Log } from "../../base/log.ts";
import type { Caller, OutwardHandler, ProjectCaller } from "../../base/outward.ts";
import { describeBytes } from "../../base/sizes.ts";
import { withTask } from "../../work/aggregate/lock.ts";
import { findSettings } from "../../work/projects/queries.ts";
import { findTask } from "../../work/tasks/queries.ts";
import { restateNotice } from "../../work/threads/entries.ts";
import { agentNamed } from "./choice.ts";
import type { Installer } from "./installer.ts";

interface Dependencies {
  db: Db;
  installer: Installer;
  transact: Transact;
  log: Log;
}

/** `GET /<agent>/<architecture>` gives a sandbox its own agent's `node_modules` as a tar file, installing it if need be. */
export function createAgentService({
  db,
  installer,
  transact,
  log,
}: Dependencies): OutwardHandler<Caller | ProjectCaller> {
  /** One notice, rewritten as the work goes on. */
  function noticeFor(taskId: string, key: string): (level: NoticeLevel, text: string) => Promise<void> {
    let last = Promise.resolve();
    return (level, text) => {
      const write = () => withTask(transact, taskId, (task) => restateNotice(task, level, text, key));
      last = last.then(write).catch((err) => log.warn({ err, taskId }, "An agent's progress was not recorded"));
      return last;
    };
  }

  return {
    async request(caller, request, response) {
      const [, name = "", processor = ""] = (request.url ?? "").split("/");
      const agent = agentNamed(name);
      const architecture = Architecture.safeParse(processor).data;
      const [own] = packagesOf(agent);
      const chooser = "taskId" in caller ? findTask(db, caller.taskId) : findSettings(db, caller.projectId);
      const assigned = (await chooser).agent === name;
      if (!architecture || !own || !assigned) throw notFound("package", `${name}/${processor}`);

      const tell = "taskId" in caller ? noticeFor(caller.taskId, `install-${name}`) : async () => {};
      let waited = false;
      const path = await installer
        .ensure(agent, architecture, (bytes) => {
          waited = true;
          const fetched = bytes > 0 ? `: ${describeBytes(bytes)} so far` : "";
          void tell("info", `Installing ${agent.label} on the server${fetched}. Later tasks will not wait for this.`);
        })
        .catch(async (error) => {
          await tell("error", `${agent.label} could not be installed.`);
          throw error;
        });
      if (waited) await tell("info", `Installed ${agent.label} (${own}).`);

      const file = await open(path);
      try {
        response.writeHead(200, { "content-type": "application/x-tar", "content-length": (await file.stat()).size });
        await pipeline(file.createReadStream({ highWaterMark: 1 << 20 }), response);
      } finally {
        await file.close();
      }
    },
  };
}
