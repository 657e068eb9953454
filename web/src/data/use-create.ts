import type { Input, ResponseOf, Route } from "@deskhand/protocol";
import { type UseMutationOptions, type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { api, randomKey } from "./client.ts";

/**
 * As `useCall`, for a route that makes tasks. The same input is sent with the same key, so a double click makes them
 * once, and so does trying again after a reply was lost.
 */
export function useCreate<R extends Route>(
  route: R,
  { onSuccess, ...options }: Omit<UseMutationOptions<ResponseOf<R>, Error, Input<R>>, "mutationFn"> = {},
): UseMutationResult<ResponseOf<R>, Error, Input<R>> {
  const last = useRef({ input: "", key: "", answered: false });
  return useMutation({
    ...options,
    mutationFn(input: Input<R> & { body?: object }) {
      const text = JSON.stringify(input);
      if (text !== last.current.input) last.current = { input: text, key: randomKey(), answered: false };
      return api.call(route, { ...input, body: { ...input.body, key: last.current.key } });
    },
    onSuccess(...reply) {
      if (last.current.answered) return;
      last.current.answered = true;
      return onSuccess?.(...reply);
    },
  });
}
