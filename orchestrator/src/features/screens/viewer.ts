import { ViewerSettings } from "@deskhand/protocol";
import { readInput } from "../../base/routes/input.ts";
import { createPacer } from "./pacer.ts";
import { KEY, POINTER } from "./rfb.ts";
import { createViewerFilter } from "./viewer-filter.ts";

const MAX_KEYS_DOWN = 64;

/** All that stands between one viewer's socket and the VNC server. */
export interface Viewer {
  /** Returns what may go to the server now. Throws when the viewer does not keep to the protocol. */
  receive(message: Buffer, isBinary: boolean): Buffer;
  /** To be called when control may have changed hands. */
  recheck(): void;
  close(): void;
}

/** `sendLater` takes what falls due between two of the viewer's messages. */
export function createViewer(
  sendLater: (bytes: Buffer) => void,
  holdsControl: (key: string) => boolean,
  onInput?: () => void,
): Viewer {
  let key: string | null = null;
  let batch: Buffer[] | undefined;
  /** For each key or button that is down, the message that lets it go. */
  const down = new Map<number | "pointer", Buffer>();
  const send = (bytes: Buffer) => void (batch ? batch.push(bytes) : sendLater(bytes));
  const inControl = () => key !== null && holdsControl(key);
  const pacer = createPacer(send);

  function input(message: Buffer): void {
    if (!inControl()) return;
    send(message);
    onInput?.();
    if (message[0] !== KEY && message[0] !== POINTER) return;
    const what = message[0] === KEY ? message.readUInt32BE(4) : "pointer";
    if (message[1] === 0) down.delete(what);
    else if (down.size < MAX_KEYS_DOWN) down.set(what, Buffer.from(message).fill(0, 1, 2));
  }
  const filter = createViewerFilter({ handshake: send, watching: pacer.take, input });

  function recheck(): void {
    if (inControl()) return;
    for (const release of down.values()) send(release);
    down.clear();
  }

  function adjust(settings: ViewerSettings): void {
    if (settings.pace) pacer.setPace(settings.pace);
    if (settings.key !== undefined) key = settings.key;
    recheck();
  }

  return {
    recheck,
    close: pacer.close,
    receive(message, isBinary) {
      batch = [];
      try {
        if (isBinary) filter(message);
        else adjust(readInput(ViewerSettings, message));
        return Buffer.concat(batch);
      } finally {
        batch = undefined;
      }
    },
  };
}
