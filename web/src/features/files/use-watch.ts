import { sockets, WatchEvent, type WatchRequest } from "@deskhand/protocol";
import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { keys, socketUrl } from "../../data/index.ts";
import { reload } from "../../data/keep-current.ts";
import { keepOpen } from "../../data/reconnect.ts";

/** Keeps current the queries of one path in an awake sandbox. Returns whether changes are arriving. */
export function useWatch(taskId: string, path: string): boolean {
  const queries = useQueryClient();
  const [live, setLive] = useState(false);
  useEffect(() => {
    return keepOpen(socketUrl(sockets.sessionFiles, { task: taskId }), (socket, works) => {
      socket.onopen = () => socket.send(JSON.stringify({ paths: [path] } satisfies WatchRequest));
      socket.onmessage = ({ data }) => {
        works();
        setLive(true);
        for (const each of WatchEvent.parse(JSON.parse(data)).changed)
          void reload(queries, keys.sessionFile(taskId, each));
      };
      socket.onclose = () => setLive(false);
    });
  }, [queries, taskId, path]);
  return live;
}
