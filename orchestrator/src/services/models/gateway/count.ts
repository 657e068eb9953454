import { GAVE_UP, sendError, sendRefusal } from "./answers.ts";
import { causeOf } from "./faults.ts";
import { relay, type Try } from "./relay.ts";

/** Asks once for a count of tokens. An agent does without one, so a fault is not waited out, and no one is told of it. */
export async function deliverCount(count: Try): Promise<void> {
  const { response, signal } = count;
  const result = await relay(count);
  if (signal.aborted) return;
  if ("ending" in result) response.end();
  else if (response.headersSent) response.destroy();
  else if (causeOf(result.fault) === "passing") sendError(response, 400, GAVE_UP);
  else sendRefusal(response, result.fault);
}
