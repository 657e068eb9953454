import { GAVE_UP, sendError, sendRefusal } from "./answers.ts";
import { causeOf } from "./faults.ts";
import { relay, type Try } from "./relay.ts";

/** Asks once for a count of tokens. An agent does without one, so a fault is not waited out, and no one is told of it. */
export async function deliverCount(count: Pick<Try, "upstream" | "inference" | "response" | "signal">): Promise<void> {
  const { response, signal } = count;
  const unheard = async () => {};
  const result = await relay({
    ...count,
    guard: undefined,
    openTally: () => undefined,
    onBegun: unheard,
    onResult: unheard,
  });
  if (signal.aborted) return;
  if ("ending" in result) response.end();
  else if (response.headersSent) response.destroy();
  else if (causeOf(result.fault) === "passing") sendError(response, 400, GAVE_UP);
  else sendRefusal(response, result.fault);
}
