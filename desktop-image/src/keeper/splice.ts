import { constants, type Http2Stream } from "node:http2";
import type { Socket } from "node:net";
import { ignore } from "../shared/failures.ts";

/** Carries bytes both ways. Each direction ends by itself, and a break on one side breaks the other. */
export function splice(stream: Http2Stream, socket: Socket): void {
  socket.on("error", ignore);
  socket.pipe(stream).pipe(socket);
  socket.on("close", () => {
    if (!socket.readableEnded || !stream.readableEnded) stream.close(constants.NGHTTP2_CANCEL);
  });
  stream.on("close", () => {
    if (stream.rstCode !== constants.NGHTTP2_NO_ERROR || !stream.readableEnded) socket.destroy();
    else socket.resume().destroySoon();
  });
}
