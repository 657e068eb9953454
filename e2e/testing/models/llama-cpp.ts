import { join } from "node:path";
import { ensurePackage } from "../conda.ts";
import { type Daemon, startDaemon } from "./daemon.ts";

export interface LlamaCpp extends Daemon {
  /** Its own counts since it last started. `input` leaves out what it had cached. */
  counted(): Promise<{ input: number; output: number }>;
}

/** A real llama.cpp that serves these weights under this name. The flags hold until it is started again. */
export async function startLlamaCpp(weights: string, name: string, ...flags: string[]): Promise<LlamaCpp> {
  const programs = await ensurePackage("llama.cpp", "9222", { more: ["llama.cpp[build=cpu*]"] });
  const daemon = await startDaemon(
    ({ port }) => ({
      command: [
        join(programs, "llama-server"),
        ...["--host", "127.0.0.1", "--port", String(port), "--metrics", "--model", weights, "--alias", name],
        ...["--parallel", "1", "--threads", "1", "--temp", "0"],
      ],
      env: { MKL_NUM_THREADS: "1" },
      ready: "/health",
    }),
    ...flags,
  );
  async function counted() {
    const text = await (await fetch(`${daemon.url}/metrics`)).text();
    const read = (metric: string) => Number(new RegExp(`^llamacpp:${metric} (\\S+)`, "m").exec(text)?.[1]);
    return { input: read("prompt_tokens_total"), output: read("tokens_predicted_total") };
  }
  return Object.assign(daemon, { counted });
}
