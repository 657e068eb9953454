import { join } from "node:path";
import type { Transferred } from "@deskhand/protocol";
import { type Input, outwardUrl } from "@deskhand/protocol/link";
import { reasonOf } from "../../shared/failures.ts";
import type { Emit, LinkWatch } from "../link/keeper.ts";
import { acrossOutages } from "../link/outages.ts";
import type { Folders } from "./disk.ts";
import { fetchInput } from "./inputs.ts";
import { createFileStore, type FileStore } from "./store.ts";
import { createSync, type Sync } from "./sync.ts";

/** What passes between the sandbox and stored files. */
export interface Files {
  store: FileStore;
  sync: Sync;
  fetch(input: Input): Promise<Transferred>;
  /** Never rejects: what could not be fetched is told to the person, and returned as notes for the agent. */
  fetchAttached(inputs: Input[]): Promise<string[]>;
}

export function createFiles(options: Folders & { patterns: string[]; link: LinkWatch; emit: Emit }): Files {
  const { home, patterns, link, emit } = options;
  const store = createFileStore(outwardUrl("files"));
  const fetch = (input: Input) => fetchInput(store, join(home, "inputs"), input);
  return {
    store,
    fetch,
    sync: createSync(store, options, patterns),
    async fetchAttached(inputs) {
      const notes: string[] = [];
      for (const input of inputs) {
        await acrossOutages(link, () => fetch(input)).catch((error) =>
          notes.push(`The attachment ${JSON.stringify(input.path)} is not in ${home}/inputs. ${reasonOf(error)}`),
        );
      }
      if (notes.length > 0) emit({ type: "notice", level: "warning", text: notes.join("\n") });
      return notes;
    },
  };
}
