import { recordingApi, type Segment } from "@deskhand/protocol";
import { api } from "../../data/index.ts";
import type { Frame } from "./footage.ts";

/** Each holds a decoder, of which a phone has few. */
const KEPT_VIDEOS = 3;
/** A seek to a video's very end may show nothing. */
const END_MARGIN_S = 0.05;
const TICK_MS = 40;

function next(video: HTMLVideoElement, event: "loadedmetadata" | "seeked"): Promise<void> {
  return new Promise((resolve, reject) => {
    video[`on${event}`] = () => resolve();
    video.onerror = () => reject(new Error("This part of the recording cannot be played."));
    if (video.error) video.onerror("");
  });
}

function discard(video: HTMLVideoElement): void {
  URL.revokeObjectURL(video.src);
  video.remove();
  video.removeAttribute("src");
  video.load();
}

/** Shows a task's recording in an element. The last picture stays until the next is ready, so nothing flickers. */
export class Reel {
  /** The least recently used comes first. */
  readonly #videos = new Map<string, Promise<HTMLVideoElement>>();
  #wanted: Frame | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly taskId: string,
    private readonly element: HTMLElement,
  ) {}

  /** A drag asks faster than frames decode, so of those that wait only the newest is shown. The others give null. */
  show(frame: Frame): Promise<HTMLVideoElement | null> {
    this.#wanted = frame;
    const shown = this.#queue.then(() => (this.#wanted === frame ? this.#seek(frame) : null));
    this.#queue = shown.catch(() => {});
    return shown;
  }

  /** Plays on from a frame. `onTime` is told how far into the segment it is. */
  async play(run: Frame & { untilMs: number }, speed: number, signal: AbortSignal, onTime: (ms: number) => void) {
    const video = await this.show(run);
    if (!video || signal.aborted) return;
    video.playbackRate = speed;
    await video.play();
    while (!signal.aborted && !video.paused && video.currentTime * 1000 < run.untilMs) {
      onTime(video.currentTime * 1000);
      await new Promise((resolve) => setTimeout(resolve, TICK_MS));
    }
    if (!signal.aborted) video.pause();
  }

  pause(): void {
    for (const video of this.element.querySelectorAll("video")) video.pause();
  }

  /** Fetches a segment that will soon be shown. */
  prepare(segment: Segment): void {
    this.#videoOf(segment).catch(() => {});
  }

  close(): void {
    this.#wanted = undefined;
    for (const key of this.#videos.keys()) this.#drop(key);
  }

  async #seek({ segment, offsetMs }: Frame): Promise<HTMLVideoElement> {
    const video = await this.#videoOf(segment);
    video.currentTime = Math.max(0, Math.min(offsetMs / 1000, video.duration - END_MARGIN_S));
    await next(video, "seeked");
    for (const other of this.element.querySelectorAll("video"))
      other.style.visibility = other === video ? "" : "hidden";
    return video;
  }

  #videoOf(segment: Segment): Promise<HTMLVideoElement> {
    // The newest segment grows.
    const key = `${segment.id} ${segment.durationMs}`;
    const video = this.#videos.get(key) ?? this.#load(segment);
    video.catch(() => this.#videos.delete(key));
    this.#videos.delete(key);
    this.#videos.set(key, video);
    for (const old of [...this.#videos.keys()].slice(0, -KEPT_VIDEOS)) this.#drop(old);
    return video;
  }

  async #load(segment: Segment): Promise<HTMLVideoElement> {
    const response = await api.fetch(recordingApi.segment, { task: this.taskId, segment: segment.id });
    const src = URL.createObjectURL(await response.blob());
    const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true, src });
    video.className = "absolute inset-0 size-full object-contain";
    video.style.visibility = "hidden";
    this.element.append(video);
    await next(video, "loadedmetadata").catch((error: unknown) => {
      discard(video);
      throw error;
    });
    return video;
  }

  #drop(key: string): void {
    this.#videos.get(key)?.then(discard, () => {});
    this.#videos.delete(key);
  }
}
