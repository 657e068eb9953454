import { statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { ApiError, fileApi, plural, type StoredFile, scopes, sessionFileApi, taskApi } from "@deskhand/protocol";
import type { Command } from "commander";
import { describeBytes } from "../../../base/sizes.ts";
import { joinPath, readPath, relativeTo } from "../../../services/files/paths.ts";
import { fileError } from "../../client/input.ts";
import { allowLongReplies } from "../../client/server.ts";
import type { Context } from "../console/context.ts";
import { table } from "../console/output.ts";
import { allFiles } from "../console/pages.ts";
import { bytesOf, download, survey } from "../console/transfer.ts";

const amount = (files: number, bytes: number) => `${plural(files, "file")}, ${describeBytes(bytes)}`;

function summary(entries: StoredFile[]): string {
  const files = entries.filter(({ kind }) => kind === "file");
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  return amount(files.length, bytes);
}

export function addFiles(program: Command, context: Context): void {
  const { output, server } = context;
  const files = program.command("files").description("Store files, and move them in and out of sandboxes");

  const find = (scope: string, path: string) => server().call(fileApi.find, { scope, query: { path } });
  const ifThere = (scope: string, path: string) =>
    find(scope, path).catch((error) => {
      if (!(error instanceof ApiError) || error.code !== "file_not_found") throw error;
    });

  /** The entry at a path, which the root lacks, and those in it. */
  async function gather(project: string, path: string, recursive: boolean) {
    const scope = scopes.project(project);
    const top = readPath(path) === "" ? undefined : await find(scope, path);
    return { top, entries: top?.kind === "file" ? [top] : await allFiles(server(), scope, path, recursive) };
  }

  files
    .command("ls <project> [folder]")
    .description("List a project's stored files. Each task's are in tasks/ID")
    .option("--recursive", "list every file below it, and no folders")
    .action(async (project: string, folder: string | undefined, { recursive = false }: { recursive?: boolean }) => {
      const { entries } = await gather(project, folder ?? "", recursive);
      const row = ({ kind, size, path }: StoredFile) => (kind === "file" ? [`${size}`, path] : ["-", `${path}/`]);
      output.result(
        entries.filter(({ kind }) => !recursive || kind === "file"),
        (shown) => table(shown.map(row)) || "No files.",
      );
    });

  files
    .command("put <project> <local> <remote>")
    .description("Upload a file or a folder. A file goes inside a remote that is a folder or ends with /")
    .action(async (project: string, local: string, remote: string) => {
      const scope = scopes.project(project);
      const found = await survey(context, local, "");
      const isFile = found[0]?.size !== null;
      const isInto = remote.endsWith("/") || !readPath(remote) || (await ifThere(scope, remote))?.kind === "folder";
      const top = readPath(isFile && isInto ? joinPath(remote, basename(resolve(local))) : remote);
      const stored: StoredFile[] = [];
      for (const each of found) {
        const path = joinPath(top, each.remote);
        if (each.size !== null) {
          stored.push(await server().call(fileApi.put, { scope, query: { path }, bytes: await bytesOf(each.local) }));
        } else if (path !== "") await server().call(fileApi.makeFolder, { scope, body: { path } });
      }
      output.result(stored, () => `Stored ${top || "/"}: ${summary(stored)}.`);
    });

  files
    .command("get <project> <remote> <local>")
    .description("Download a file or a folder. A file goes inside a local that is a folder or ends with /")
    .action(async (project: string, remote: string, local: string) => {
      const { top, entries } = await gather(project, remote, true);
      if (top?.kind === "file") {
        const isInto = local.endsWith("/") || statSync(local, { throwIfNoEntry: false })?.isDirectory();
        await download(server(), top, isInto ? join(local, readPath(top.name)) : local);
      } else {
        const written = new Set<number>();
        for (const entry of top ? [top, ...entries] : entries) {
          const target = join(local, readPath(relativeTo(top?.path ?? "", entry.path)));
          if (entry.kind === "file" && written.has(statSync(target, { throwIfNoEntry: false })?.ino ?? -1)) {
            throw fileError("write", target, "this disk cannot tell its name from another's. Get that file by itself");
          }
          await download(server(), entry, target);
          written.add(statSync(target).ino);
        }
      }
      if (local !== "/dev/stdout") output.result(entries, () => `Saved ${local}: ${summary(entries)}.`);
    });

  files
    .command("send <id> <remote>")
    .description("Copy a stored file or folder, the project's or else the task's own, into the sandbox's ~/inputs")
    .action(async (task: string, remote: string) => {
      const project = scopes.project((await server().call(taskApi.show, { task })).projectId);
      const { id } =
        (await ifThere(project, remote)) ?? (await ifThere(scopes.task(task), remote)) ?? (await find(project, remote));
      await allowLongReplies();
      const sent = await server().call(sessionFileApi.transfer, { task, body: { file: id } });
      output.result(sent, ({ path, files, bytes }) => `Copied to ${path}: ${amount(files, bytes)}.`);
    });

  files
    .command("sync <id> [path]")
    .description("Copy a sandbox's file or folder, by default its outputs, to the task's stored files")
    .action(async (task: string, path: string | undefined) => {
      await allowLongReplies();
      const synced = await server().call(sessionFileApi.sync, { task, body: { paths: path ? [path] : [] } });
      for (const skipped of synced.skipped) output.warn(`${skipped} is left out: it is not an ordinary file.`);
      output.result(
        synced,
        ({ copied, bytes, unchanged }) => `Stored in tasks/${task}: ${amount(copied, bytes)}. Unchanged: ${unchanged}.`,
      );
    });
}
