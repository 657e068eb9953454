import { SOCKET_REFUSED, type ViewerSettings } from "@deskhand/protocol";
import type RFB from "@novnc/novnc";
import { reconnectDelay } from "../../data/reconnect.ts";
import { lighten } from "./lighten.ts";
import { LARGE_PIXELS } from "./use-view.ts";

export type StreamStatus =
  { state: "connecting" } | { state: "live"; viewer: RFB } | { state: "lost"; reason: string | null };

const FIRST_FRAME_DEADLINE_MS = 30_000;
const FIRST_FRAME_CHECK_MS = 30;

/** noVNC announces no frames, but its canvas is transparent until the first one. */
function isPainted(canvas: HTMLCanvasElement): boolean {
  if (canvas.width === 0) return false;
  const probe = document.createElement("canvas").getContext("2d");
  probe?.drawImage(canvas, canvas.width / 2, canvas.height / 2, 1, 1, 0, 0, 1, 1);
  return probe?.getImageData(0, 0, 1, 1).data[3] !== 0;
}

interface Options {
  Viewer: typeof RFB;
  url: string;
  target: HTMLElement;
  settings: ViewerSettings;
  onStatus: (status: StreamStatus) => void;
}

export interface Watch {
  adjust(settings: ViewerSettings): void;
  stop(): void;
}

/** Keeps a picture of a desktop in `target`, across drops, until it is stopped. */
export function watchScreen({ Viewer, url, target, settings, onStatus }: Options): Watch {
  let apply = (): void => {};
  let failures = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let close = (): void => {};

  function connect(): void {
    const socket = new WebSocket(url);
    const viewer = new Viewer(target, socket);
    const canvas = target.lastElementChild?.querySelector("canvas");
    const deadline = Date.now() + FIRST_FRAME_DEADLINE_MS;
    const listening = new AbortController();
    let reason: string | null = null;
    Object.assign(viewer, {
      focusOnClick: false,
      scaleViewport: true,
      resizeSession: false,
      background: "none",
      qualityLevel: 8,
    });

    const fit = canvas && lighten(canvas);
    apply = () => {
      fit?.(settings.pace === "tile" ? LARGE_PIXELS * devicePixelRatio : Number.POSITIVE_INFINITY);
      viewer.viewOnly = !settings.key;
      if (socket.readyState === socket.OPEN) socket.send(JSON.stringify(settings));
    };
    apply();
    socket.addEventListener("open", () => apply(), { signal: listening.signal });

    function awaitFirstFrame(): void {
      if (canvas && isPainted(canvas)) {
        failures = 0;
        onStatus({ state: "live", viewer });
      } else if (Date.now() > deadline) {
        reason = "The desktop sent no picture.";
        viewer.disconnect();
      } else {
        timer = setTimeout(awaitFirstFrame, FIRST_FRAME_CHECK_MS);
      }
    }

    function retry(): void {
      clearTimeout(timer);
      close = () => listening.abort();
      onStatus({ state: "lost", reason });
      timer = setTimeout(connect, reconnectDelay(failures++));
    }

    // noVNC reports a closed socket without the server's reason, and does so before this listener runs.
    socket.addEventListener(
      "close",
      (event) => event.code === SOCKET_REFUSED && onStatus({ state: "lost", reason: event.reason }),
      { signal: listening.signal },
    );
    // noVNC's own `addEventListener` ignores a signal. Left in place, this would reopen a stream that was stopped.
    viewer.addEventListener("disconnect", retry);
    close = () => {
      listening.abort();
      viewer.removeEventListener("disconnect", retry);
      viewer.disconnect();
    };
    awaitFirstFrame();
  }

  onStatus({ state: "connecting" });
  connect();
  return {
    adjust(wanted) {
      settings = wanted;
      apply();
    },
    stop() {
      clearTimeout(timer);
      close();
    },
  };
}
