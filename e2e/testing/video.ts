import { execFile } from "node:child_process";
import { promisify } from "node:util";

const run = promisify(execFile);

interface Probed {
  format: { duration: string };
  streams: [{ level: number }];
  frames: { pts_time: string }[];
}

/** Decodes a whole MP4, and throws at any complaint. Gives its length, its H.264 level and each shown frame's time. */
export async function probeVideo(path: string): Promise<{ durationMs: number; level: number; framesMs: number[] }> {
  const asked = ["-v", "warning", "-of", "json", "-show_entries", "format=duration:stream=level:frame=pts_time"];
  const { stdout, stderr } = await run("ffprobe", [...asked, path], { maxBuffer: 2 ** 26 });
  if (stderr) throw new Error(stderr);
  const { format, streams, frames }: Probed = JSON.parse(stdout);
  const ms = (seconds: string) => Math.round(Number(seconds) * 1000);
  return {
    durationMs: ms(format.duration),
    level: streams[0].level,
    framesMs: frames.map(({ pts_time }) => ms(pts_time)),
  };
}

/** What OCR reads in the terminal of an MP4's last frame. The editor's icons, if taken along, would skew its lines. */
export async function readLastFrame(path: string): Promise<string> {
  const { framesMs } = await probeVideo(path);
  const filters = `select=eq(n\\,${framesMs.length - 1}),crop=iw*0.38:ih:iw*0.62:0,format=gray,negate,scale=iw*2:-1`;
  await run("ffmpeg", ["-v", "error", "-y", "-i", path, "-vf", filters, "-frames:v", "1", `${path}.png`]);
  const env = { PATH: process.env.PATH, OMP_THREAD_LIMIT: "1" };
  return (await run("tesseract", [`${path}.png`, "-", "--psm", "6"], { env })).stdout;
}
