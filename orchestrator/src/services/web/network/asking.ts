import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, mkdtemp, rm, stat, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { readAll } from "@deskhand/protocol/link";
import { writeWhole } from "../../../base/durable.ts";
import { DAY_MS } from "../../../base/durations.ts";
import type { Send } from "../../../base/egress/client.ts";
import { readToolSettings } from "../../../host/programs/files.ts";
import type { Asking } from "./tool-registry.ts";

const RUN_MS = 60_000;
const GET_MS = 5000;
const MAX_DOCUMENT_BYTES = 64 * 1024;
const KEPT_MS = 30 * DAY_MS;

export function createAsking(env: NodeJS.ProcessEnv, cache: string, send: Send): Asking {
  // Deskhand may have fetched a micromamba of its own.
  const PATH = [env.PATH, join(cache, "programs")].join(delimiter);
  return {
    async run([program = "", ...args], files = {}) {
      // Cargo and Maven obey settings in the folders above their own, and anyone can write to the temporary folder.
      await mkdir(cache, { recursive: true });
      const cwd = await mkdtemp(join(cache, "asking-"));
      try {
        for (const [name, text] of Object.entries(files)) await writeFile(join(cwd, name), text);
        return await new Promise((resolve) => {
          const options = { env: { ...env, PATH }, cwd, timeout: RUN_MS };
          execFile(program, args, options, (_, stdout, stderr) => resolve(stdout + stderr));
        });
      } finally {
        await rm(cwd, { recursive: true, force: true });
      }
    },
    async get(url) {
      const { body } = await send(url, { method: "GET", headers: {}, signal: AbortSignal.timeout(GET_MS) });
      return (await readAll(body, MAX_DOCUMENT_BYTES)).toString();
    },
  };
}

/** Keeps an answer for a month, so that no start waits for a JVM. No answer is asked for again, and ends no older one. */
export async function remembered(cache: string, question: string, ask: () => Promise<string[]>): Promise<string[]> {
  const file = join(cache, "registries", createHash("sha256").update(question).digest("hex").slice(0, 16));
  const known = (await readToolSettings(file)).match(/\S+/g) ?? [];
  if (known.length > 0 && Date.now() - (await stat(file)).mtimeMs < KEPT_MS) return known;
  const answer = await ask().catch(() => []);
  if (answer.length === 0) return known;
  // A cache that cannot be written only makes the next start ask again.
  await writeWhole(file, answer.join("\n"), undefined, `${file}.${process.pid}`).catch(() => {});
  return answer;
}
