import type { ClientEvent, ServerEvent } from "@deskhand/protocol";
import { keepOpen } from "./reconnect.ts";

export type Connection = "connecting" | "open" | "lost";
export type SocketEvent = ServerEvent | { type: "connection"; state: Connection };

/** The page's one event socket. It reconnects by itself, and names the followed tasks again each time. */
export class EventSocket {
  state: Connection = "connecting";
  #socket: WebSocket | undefined;
  readonly #listeners = new Set<(event: SocketEvent) => void>();
  readonly #followers = new Set<{ taskId: string }>();

  constructor(private readonly url: string) {}

  readonly subscribe = (listener: (event: SocketEvent) => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Asks for a task's entries, until the returned function is called. */
  follow(taskId: string): () => void {
    const follower = { taskId };
    this.#followers.add(follower);
    this.#sendFollow();
    return () => {
      this.#followers.delete(follower);
      this.#sendFollow();
    };
  }

  /** Stays connected until the returned function is called. */
  connect(): () => void {
    return keepOpen(this.url, (socket, works) => {
      this.#socket = socket;
      socket.onopen = () => {
        works();
        this.#setState("open");
        this.#sendFollow();
      };
      socket.onmessage = ({ data }) => this.#emit(JSON.parse(data) as ServerEvent);
      socket.onclose = () => this.#setState("lost");
    });
  }

  #sendFollow(): void {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    const taskIds = [...new Set(Array.from(this.#followers, ({ taskId }) => taskId))];
    this.#socket.send(JSON.stringify({ type: "follow", taskIds, deltas: true } satisfies ClientEvent));
  }

  #setState(state: Connection): void {
    this.state = state;
    this.#emit({ type: "connection", state });
  }

  #emit(event: SocketEvent): void {
    for (const listener of this.#listeners) listener(event);
  }
}
