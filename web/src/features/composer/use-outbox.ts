import { MessageMode, threadApi } from "@deskhand/protocol";
import { useIsMutating, useMutation, useQueries, useQueryClient } from "@tanstack/react-query";
import * as z from "zod";
import { api, messageOf, randomKey, useStored } from "../../data/index.ts";
import { Attached } from "../attachments/use-attachments.ts";

const Outgoing = z.object({
  key: z.string(),
  text: z.string(),
  mode: MessageMode,
  files: z.array(Attached).optional(),
  error: z.string().optional(),
});
export type Outgoing = z.infer<typeof Outgoing>;

const Stored = z.array(Outgoing);
const NONE: Outgoing[] = [];
const SEND_DEADLINE_MS = 60_000;
const ASK_AGAIN_MS = 5000;

export interface Outbox {
  sending: boolean;
  /** Messages that the server never acknowledged. */
  unsent: Outgoing[];
  send(text: string, mode: MessageMode, files: Attached[]): void;
  retry(message: Outgoing): void;
  remove(message: Outgoing): void;
}

/** A message stays in the browser's storage until the server has it. Its key makes sending it again harmless. */
export function useOutbox(taskId: string, place: string): Outbox {
  const queries = useQueryClient();
  const [messages, setMessages] = useStored(`outbox:${taskId}:${place}`, Stored, NONE);
  const remove = ({ key }: Outgoing): void => setMessages((all) => all.filter((message) => message.key !== key));
  const mutationKey = ["say", taskId, place];
  const { mutate } = useMutation({
    mutationKey,
    // One scope sends a task's messages one after another, in the order that they were written.
    scope: { id: `say:${taskId}` },
    mutationFn: ({ key, text, mode, files }: Outgoing) =>
      api.call(threadApi.say, {
        task: taskId,
        body: { key, text, mode, attachments: files?.map(({ id }) => id) },
        signal: AbortSignal.timeout(SEND_DEADLINE_MS),
      }),
    onSuccess: (_, message) => remove(message),
    onError: (error, { key }) =>
      setMessages((all) =>
        all.map((message) => (message.key === key ? { ...message, error: messageOf(error) } : message)),
      ),
  });
  const sending = useIsMutating({ mutationKey }) > 0;
  const isOnItsWay = ({ key }: Outgoing): boolean =>
    queries.isMutating({ mutationKey, predicate: ({ state }) => (state.variables as Outgoing).key === key }) > 0;
  const unsent = messages.filter((message) => !isOnItsWay(message));
  // Perhaps only the reply was lost, or the server is still at work on the request.
  useQueries({
    queries: unsent.map((outgoing) => ({
      queryKey: ["arrived", taskId, place, outgoing.key],
      async queryFn(): Promise<boolean> {
        const { message } = await api.call(threadApi.findMessage, { task: taskId, query: { key: outgoing.key } });
        if (message) remove(outgoing);
        return message !== null;
      },
      refetchInterval: ASK_AGAIN_MS,
      gcTime: 0,
    })),
  });
  return {
    sending,
    unsent,
    retry: mutate,
    remove,
    send(text, mode, files) {
      const message = { key: randomKey(), text, mode, files };
      setMessages((all) => [...all, message]);
      mutate(message);
    },
  };
}
