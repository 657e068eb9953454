import { randomInt } from "node:crypto";
import { ExecExit, encodeFrame, readFrames } from "@deskhand/protocol/link";
import type { Link } from "../../work/sandboxes/link.ts";

export const JOB_FILE = "/home/agent/scratch/check.txt";
const MAX_SHOWN_BYTES = 200;
const READ_MS = 10_000;

export interface Job {
  prompt: string;
  /** What the file must hold. It is new for each test. */
  line: string;
}

export function writeJob(scripted: boolean): Job {
  const line = `deskhand-${randomInt(1000, 10_000)}`;
  const request = `Use a tool to write the file ${JOB_FILE} with this content: ${line}\nDo nothing else. When the file is written, reply "Done".`;
  return { line, prompt: scripted ? `${request}\n@write ${JOB_FILE} "${line}"\n@say Done` : request };
}

/** The start of the job's file as it is in the sandbox, or null if there is none. Throws if that cannot be learnt. */
export async function readJobFile(link: Pick<Link, "stream">): Promise<string | null> {
  const stream = link.stream("exec");
  const timer = setTimeout(() => stream.destroy(new Error("The sandbox did not answer")), READ_MS);
  try {
    const command = ["head", "-c", String(MAX_SHOWN_BYTES), JOB_FILE];
    stream.write(encodeFrame("request", JSON.stringify({ command })));
    stream.write(encodeFrame("stdin", ""));
    let content = "";
    for await (const { kind, data } of readFrames(stream)) {
      if (kind === "stdout") content = (content + data).slice(0, MAX_SHOWN_BYTES);
      if (kind === "exit") return ExecExit.parse(JSON.parse(data.toString())).code === 0 ? content : null;
    }
    throw new Error("The sandbox did not answer");
  } finally {
    clearTimeout(timer);
    stream.destroy();
  }
}
