import { pathOf, type Socket } from "@deskhand/protocol";
import { WebSocket } from "ws";
import { type Server, tokenRefused, unreachable } from "../../client/server.ts";

export function openSocket({ url, token }: Server, socket: Socket, params: Record<string, unknown>): WebSocket {
  return new WebSocket(url.replace(/^http/, "ws") + pathOf(socket, params), {
    headers: { authorization: `Bearer ${token}` },
    handshakeTimeout: 30_000,
  });
}

export const socketFailure = ({ url }: Server, error: Error): Error =>
  error.message.endsWith(": 401") ? tokenRefused(url) : unreachable(url, error);
