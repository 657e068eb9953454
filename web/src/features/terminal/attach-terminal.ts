import { END_OF_REPLAY, SOCKET_REFUSED, type TerminalRequest } from "@deskhand/protocol";
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { keepOpen } from "../../data/reconnect.ts";
import { copy } from "../control/copy.ts";

export const TERMINAL_FONT = '"JetBrains Mono Variable", ui-monospace, monospace';
const INPUT_PIECES = /[\s\S]{1,32768}/gu;

interface Options {
  url: string;
  target: HTMLElement;
  /** Why there is no shell just now, or null when there is. */
  onTrouble(reason: string | null): void;
  onEscape(): void;
}

/** Keeps the sandbox's shell in `target`, across drops, until the returned function is called. */
export function attachTerminal({ url, target, onTrouble, onEscape }: Options): () => void {
  const terminal = new Terminal({
    fontFamily: TERMINAL_FONT,
    fontSize: 13,
    lineHeight: 1.2,
    scrollback: 10_000,
    minimumContrastRatio: 4.5,
    theme: { background: "#14161b", foreground: "#dce0e5", cursor: "#74ade8", selectionBackground: "#3a4b5f" },
  });
  const fit = new FitAddon();
  let socket: WebSocket | undefined;
  let onReplayed = (): void => {};
  // A replay holds old questions to the terminal, whose answers would be typed into today's prompt.
  let replaying = true;

  function send(request: TerminalRequest, on = socket): void {
    if (on?.readyState === WebSocket.OPEN) on.send(`${JSON.stringify(request)}\n`);
  }
  const sendSize = () => send({ type: "size", columns: terminal.cols, rows: terminal.rows });

  function attach(opened: WebSocket, works: () => void): void {
    onReplayed = works;
    socket = opened;
    opened.binaryType = "arraybuffer";
    opened.onopen = () => {
      replaying = true;
      terminal.write("\x1bc");
      sendSize();
    };
    opened.onmessage = ({ data }: MessageEvent<ArrayBuffer>) =>
      terminal.write(new Uint8Array(data), () => send({ type: "shown", bytes: data.byteLength }, opened));
    opened.onclose = ({ code, reason }) => onTrouble(code === SOCKET_REFUSED ? reason : "Reconnecting…");
  }

  terminal.parser.registerOscHandler(END_OF_REPLAY.code, () => {
    replaying = false;
    onReplayed();
    onTrouble(null);
    return true;
  });
  terminal.onData((text) => {
    if (!replaying) for (const piece of text.match(INPUT_PIECES) ?? []) send({ type: "input", text: piece });
  });
  terminal.onResize(sendSize);
  terminal.attachCustomKeyEventHandler((event) => {
    const chord = event.ctrlKey && !event.altKey ? event.key.toLowerCase() : null;
    const copies = chord === "c" && (event.shiftKey || terminal.hasSelection());
    const leaves = event.key === "Escape" && event.shiftKey;
    if (event.type === "keydown" && (copies || leaves)) {
      event.preventDefault();
      if (leaves) onEscape();
      else if (terminal.hasSelection()) void copy(terminal.getSelection()).then(() => terminal.clearSelection());
    }
    return !copies && !leaves && chord !== "v";
  });
  terminal.loadAddon(fit);
  terminal.open(target);
  // With two viewers, the one in use sets the size.
  terminal.textarea?.addEventListener("focus", sendSize);
  const sizing = new ResizeObserver(() => fit.fit());
  sizing.observe(target);
  fit.fit();
  terminal.focus();
  const disconnect = keepOpen(url, attach);

  return () => {
    sizing.disconnect();
    disconnect();
    terminal.dispose();
  };
}
