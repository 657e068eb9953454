import { plural, type Synced, sessionFileApi } from "@deskhand/protocol";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { formatBytes } from "../../data/format/format.ts";
import { api, messageOf, randomKey } from "../../data/index.ts";

export interface Copy {
  id: string;
  /** What is being done, as in "Syncing notes.txt". */
  doing: string;
  failure: string;
  run(): Promise<string>;
}

export interface CopyState {
  copy: Copy;
  state: "running" | "done" | "failed";
  text: string;
}

export interface Copies {
  shown: CopyState[];
  transfer(name: string, findId: () => Promise<string>): void;
  sync(name: string, paths: string[]): void;
  start(copy: Copy): void;
  dismiss(copy: Copy): void;
}

function describe({ copied, unchanged, bytes, paths, skipped }: Synced): string {
  const where = copied === 1 && paths[0] ? ` as ${paths[0]}` : "";
  const parts = [
    copied > 0 && `Stored ${plural(copied, "file")} (${formatBytes(bytes)})${where}.`,
    unchanged > 0 && `${plural(unchanged, "file was", "files were")} unchanged.`,
    skipped.length > 0 && `Left out, having no contents: ${skipped.slice(0, 5).join(", ")}.`,
  ];
  return parts.filter(Boolean).join(" ") || "There was nothing to sync.";
}

/** Copies between the two panels. A result stays until the next copy, and a failure until it is dismissed. */
export function useCopies(task: string): Copies {
  const [shown, setShown] = useState<CopyState[]>([]);
  const finish = (next: CopyState) => setShown((all) => all.map((each) => (each.copy === next.copy ? next : each)));
  const { mutate: start } = useMutation({
    mutationFn: (copy: Copy) => copy.run(),
    onMutate: (copy) =>
      setShown((all) => [
        ...all.filter((each) => each.state !== "done" && each.copy !== copy),
        { copy, state: "running", text: `${copy.doing}…` },
      ]),
    onSuccess: (text, copy) => finish({ copy, state: "done", text }),
    onError: (error, copy) => finish({ copy, state: "failed", text: `${copy.failure} ${messageOf(error)}` }),
  });
  return {
    shown,
    start,
    dismiss: (copy) => setShown((all) => all.filter((each) => each.copy !== copy)),
    sync: (name, paths) =>
      start({
        id: randomKey(),
        doing: `Syncing ${name}`,
        failure: `The sync of ${name} failed.`,
        run: async () => describe(await api.call(sessionFileApi.sync, { task, body: { paths } })),
      }),
    transfer: (name, findId) =>
      start({
        id: randomKey(),
        doing: `Transferring ${name}`,
        failure: `The transfer of ${name} failed.`,
        async run() {
          const { files, bytes, path } = await api.call(sessionFileApi.transfer, {
            task,
            body: { file: await findId() },
          });
          return `Transferred ${plural(files, "file")} (${formatBytes(bytes)}) to ${path}.`;
        },
      }),
  };
}
