import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../../../orchestrator/src/host/programs/command.ts";
import { ensurePackage } from "../conda.ts";
import { type Daemon, startDaemon } from "./daemon.ts";

export interface Ollama extends Daemon {
  /** Runs the `ollama` command against it. */
  cli(...args: string[]): Promise<string>;
  /** Adds or replaces a model, from the lines of a Modelfile. */
  create(name: string, lines: string[], ...flags: string[]): Promise<void>;
}

/** A real Ollama with no models. */
export async function startOllama(): Promise<Ollama> {
  const program = join(await ensurePackage("ollama", "0.24.0", { more: ["ollama[build=cpu*]"] }), "ollama");
  const daemon = await startDaemon(({ port }) => ({
    command: [program, "serve"],
    env: { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1", OLLAMA_KEEP_ALIVE: "1h", OLLAMA_DEBUG: "1" },
    ready: "/api/version",
  }));
  const cli = (...args: string[]) => run([program, ...args], { env: daemon.env });
  async function create(name: string, lines: string[], ...flags: string[]): Promise<void> {
    const file = join(daemon.folder, "Modelfile");
    await writeFile(file, lines.join("\n"));
    await cli("create", name, "--file", file, ...flags);
  }
  return Object.assign(daemon, { cli, create });
}
