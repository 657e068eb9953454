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
  /** Never rejects: what could not be fetched, or was in the way, is told to the person, and returned as notes for the agent. */
  fetchAttached(inputs: Input[]): Promise<string[]>;
}

const MAX_NAMED = 10;

export function createFiles(options: Folders & { patterns: string[]; link: LinkWatch; emit: Emit }): Files {
  const { home, patterns, link, emit } = options;
  const store = createFileStore(outwardUrl("files"));
  const fetch = (input: Input, kept: string[]) =>
    fetchInput(store, join(home, "inputs"), input, (path) => kept.push(path));
  function tell(notes: string[]): string[] {
    if (notes.length > 0) emit({ type: "notice", level: "warning", text: notes.join("\n") });
    return notes;
  }
  return {
    store,
    sync: createSync(store, options, patterns),
    fetch(input) {
      const kept: string[] = [];
      return fetch(input, kept).finally(() => tell(describeKept(kept)));
    },
    async fetchAttached(inputs) {
      const notes: string[] = [];
      const kept: string[] = [];
      for (const input of inputs) {
        await acrossOutages(link, () => fetch(input, kept)).catch((error) =>
          notes.push(`The attachment ${JSON.stringify(input.path)} is not in ${home}/inputs. ${reasonOf(error)}`),
        );
      }
      return tell([...notes, ...describeKept(kept)]);
    },
  };
}

function describeKept(paths: string[]): string[] {
  if (paths.length === 0) return [];
  const named = paths.slice(0, MAX_NAMED).map((path) => JSON.stringify(path));
  const more = paths.length > named.length ? `, and ${paths.length - named.length} more like them` : "";
  return [`A new input has the name of a different file. What was there is kept as ${named.join(", ")}${more}.`];
}
