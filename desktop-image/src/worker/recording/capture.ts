import { spawn } from "node:child_process";
import { segmentBounds } from "@deskhand/protocol/link";
import { DISPLAY } from "../desktop/display.ts";
import { type Frame, readFlv } from "./flv.ts";

const FPS = 4;
export const FRAME_MS = 1000 / FPS;
/** A still screen gives a frame a second, so this much silence is a recorder that hangs. */
const SILENCE_MS = 60_000;

/** The desktop's frames, each with its time by this machine's clock, until the signal. It throws if ffmpeg ends. */
export async function* captureVideo(signal: AbortSignal): AsyncGenerator<Frame> {
  const began = Date.now();
  const filters = [
    // The frames come stamped with the time of day, which is too large for FLV.
    `setpts=PTS-${began}*1000`,
    "crop=trunc(iw/2)*2:trunc(ih/2)*2:0:0",
    "scale=flags=neighbor",
    "format=yuv420p",
    "mpdecimate=hi=64:frac=1:max=3",
  ];
  const args = [
    ["-nostdin", "-loglevel", "error", "-copyts", "-filter_threads", "1", "-probesize", "32", "-fpsprobesize", "0"],
    ["-f", "x11grab", "-framerate", `${FPS}`, "-draw_mouse", "0", "-i", DISPLAY],
    ["-vf", filters.join(), "-fps_mode", "passthrough", "-enc_time_base", "1:1000"],
    ["-c:v", "libx264", "-threads", "1", "-preset", "ultrafast", "-tune", "zerolatency", "-crf", "31"],
    // The few tools that scrolling text needs, and one quality throughout, so that text is sharp in its first frame.
    // ffmpeg may guess a thousand frames a second, and x264 would then share the bytes of a second among as many.
    ["-x264-params", `cabac=1:me=hex:subme=1:8x8dct=1:partitions=i4x4,i8x8:qcomp=1:fps=${FPS}`],
    // Key frames are most of the bytes, so they are counted in frames, of which a still screen has few.
    ["-g", `${segmentBounds.frames}`, "-sc_threshold", "0", "-maxrate", "1M", "-bufsize", "4M"],
    ["-colorspace", "smpte170m", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"],
    ["-f", "flv", "-flush_packets", "1", "pipe:1"],
  ].flat();
  const ffmpeg = spawn("/usr/bin/nice", ["-n", "10", "/usr/bin/ffmpeg", ...args], {
    stdio: ["ignore", "pipe", "pipe"],
    signal,
    killSignal: "SIGKILL",
  });
  let complaint = "";
  const complain = (words: unknown) => {
    complaint = `${complaint}${words}`.slice(-500);
  };
  ffmpeg.on("error", complain).stderr.on("data", complain);
  const watchdog = setTimeout(() => ffmpeg.kill("SIGKILL"), SILENCE_MS);
  try {
    for await (const frame of readFlv(ffmpeg.stdout)) {
      if (signal.aborted) break;
      watchdog.refresh();
      yield { ...frame, at: began + frame.at };
    }
    if (!signal.aborted) throw new Error(`ffmpeg ended. ${complaint.trim()}`);
  } finally {
    clearTimeout(watchdog);
    ffmpeg.kill("SIGKILL");
  }
}
