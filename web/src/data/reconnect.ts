/** Quick at first, since most drops are a restart of a second or two. */
export function reconnectDelay(failures: number): number {
  return Math.min(5000, 250 * 2 ** failures);
}

/**
 * Opens a socket, and another after each drop, until the returned function is called. `attach` gives each its handlers.
 * Calling `works` says that this one got through, so that the next drop is retried quickly again.
 */
export function keepOpen(url: string, attach: (socket: WebSocket, works: () => void) => void): () => void {
  let socket: WebSocket;
  let failures = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  function retry(): void {
    timer = setTimeout(open, reconnectDelay(failures++));
  }
  function open(): void {
    socket = new WebSocket(url);
    socket.addEventListener("close", retry);
    attach(socket, () => {
      failures = 0;
    });
  }
  open();
  return () => {
    clearTimeout(timer);
    socket.removeEventListener("close", retry);
    Object.assign(socket, { onopen: null, onmessage: null, onclose: null }).close();
  };
}
