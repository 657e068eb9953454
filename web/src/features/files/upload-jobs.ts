import { fileApi, plural, scopes, sessionFileApi } from "@deskhand/protocol";
import { api } from "../../data/index.ts";
import { toast } from "../../ui/index.ts";
import { joinPath } from "./file-paths.ts";
import type { Picked } from "./uploads/picked.ts";
import { sendFile } from "./uploads/send.ts";
import type { Job } from "./uploads/upload-queue.ts";

const INPUTS = "inputs";

export function storeJob(scope: string, folder: string, { path: name, file }: Picked): Job {
  const path = joinPath(folder, name);
  return {
    name,
    size: file?.size ?? 0,
    send: (signal, onProgress) =>
      file
        ? sendFile({ route: fileApi.put, scope, path, file, signal, onProgress })
        : api.call(fileApi.makeFolder, { scope, body: { path }, signal }),
  };
}

/** Takes files the way that attachments go: to `inputs` in the task's stored files, and from there to `~/inputs`. */
export function sandboxJob(task: string, picked: Picked[]): Job {
  const scope = scopes.task(task);
  const uploads = picked.map((each) => storeJob(scope, INPUTS, each));
  const tops = [...new Set(picked.map(({ path }) => path.replace(/\/.*/s, "")))];
  const name = tops.length === 1 ? tops.join("") : plural(tops.length, "item");
  return {
    name,
    size: uploads.reduce((sum, { size }) => sum + size, 0),
    async send(signal, onProgress) {
      let done = 0;
      for (const { size, send } of uploads) {
        await send(signal, (sent) => onProgress(done + sent));
        done += size;
      }
      for (const top of tops) {
        const { id } = await api.call(fileApi.find, { scope, query: { path: joinPath(INPUTS, top) }, signal });
        await api.call(sessionFileApi.transfer, { task, body: { file: id }, signal });
      }
      toast.success(`Copied ${name} into ~/inputs.`);
    },
  };
}
