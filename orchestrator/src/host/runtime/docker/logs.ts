import type Docker from "dockerode";
import { unless } from "./client.ts";
import { logText } from "./frames.ts";

export async function readLogs(container: Docker.Container, lines: number): Promise<string> {
  const frames = await unless([404, 409], container.logs({ stdout: true, stderr: true, tail: lines }));
  return Buffer.isBuffer(frames) ? logText(frames) : "";
}
