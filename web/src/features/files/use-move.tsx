import { ApiError, fileApi } from "@deskhand/protocol";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../../data/index.ts";
import { ConfirmDialog } from "../../ui/index.ts";
import { nameOf } from "./file-paths.ts";

interface Places {
  from: string;
  to: string;
  toScope?: string;
}

interface Move {
  start(places: Places): void;
  busy: boolean;
  error: Error | null;
  /** To be rendered. It asks before outputs leave the Library. */
  question: ReactNode;
}

const leavesLibrary = (error: unknown): boolean => error instanceof ApiError && error.code === "leaves_library";

export function useMove(scope: string, on: { moved?(): void; failed?(error: Error): void }): Move {
  const { mutate, isPending, error, variables, reset } = useMutation({
    mutationFn: (places: Places) => api.call(fileApi.move, { scope, body: { ...places, guardLibrary: true } }),
    onSuccess: () => on.moved?.(),
    onError: (failure) => leavesLibrary(failure) || on.failed?.(failure),
  });
  const asking = leavesLibrary(error);
  return {
    start: mutate,
    busy: isPending,
    error: asking ? null : error,
    question: asking && variables && (
      <ConfirmDialog
        onClose={reset}
        title={`Move “${nameOf(variables.from)}” out of the Library?`}
        description={error?.message}
        confirmLabel="Move anyway"
        danger={false}
        onConfirm={() => api.call(fileApi.move, { scope, body: variables }).then(() => on.moved?.())}
      />
    ),
  };
}
