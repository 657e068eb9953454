import { expect, onTestFinished, test, vi } from "vitest";
import { keepOpen } from "./reconnect.ts";

class FakeSocket extends EventTarget {
  close(): void {
    this.dispatchEvent(new Event("close"));
  }
}

test("a socket is opened again after each drop, more slowly until one works, and never once it is given up", () => {
  vi.useFakeTimers().stubGlobal("WebSocket", FakeSocket);
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
  const opened: { socket: WebSocket; works: () => void }[] = [];
  const stop = keepOpen("ws://server", (socket, works) => opened.push({ socket, works }));
  function waitAfterDrop(): number {
    const dropped = Date.now();
    opened.at(-1)?.socket.close();
    vi.advanceTimersToNextTimer();
    return Date.now() - dropped;
  }

  expect([waitAfterDrop(), waitAfterDrop(), waitAfterDrop()]).toEqual([250, 500, 1000]);
  opened.at(-1)?.works();
  expect(waitAfterDrop()).toBe(250);
  stop();
  vi.runAllTimers();
  expect(opened).toHaveLength(5);
});
