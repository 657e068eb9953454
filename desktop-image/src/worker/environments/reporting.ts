import type { ServerHttp2Stream } from "node:http2";
import { readLines, type SetupReport } from "@deskhand/protocol/link";
import { reasonOf } from "../../shared/failures.ts";
import { bounded } from "../../shared/plain-text.ts";
import { accept, chunksOf, isOpen, send } from "../../shared/streams.ts";
import { ScriptFailure, type ScriptRun } from "./script.ts";

/** Reads a stream's one request, and answers with the work's output and its end. Closing the stream aborts the work. */
export async function serveReporting(
  stream: ServerHttp2Stream,
  work: (request: unknown, line: Pick<ScriptRun, "log" | "signal">) => Promise<void>,
): Promise<void> {
  if (!accept(stream)) return;
  const left = new AbortController();
  stream.on("close", () => left.abort());
  const report = (line: SetupReport) => send(stream, `${JSON.stringify(line)}\n`);
  try {
    const { value = "{}" } = await readLines(chunksOf(stream)).next();
    await work(JSON.parse(value), { log: (text) => report({ type: "log", text }), signal: left.signal });
    await report({ type: "ended", failure: null });
  } catch (error) {
    const status = error instanceof ScriptFailure ? error.status : undefined;
    await report({ type: "ended", failure: bounded(reasonOf(error), 1500), status });
  }
  if (isOpen(stream)) stream.end();
}
