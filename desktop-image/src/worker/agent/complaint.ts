import * as z from "zod";
import { reasonOf } from "../../shared/failures.ts";

const Explained = z.object({ data: z.object({ details: z.string().optional(), message: z.string().optional() }) });

/** What an agent's error says. Some say only "Internal error", and put the cause in its data. */
export function complaintOf(error: unknown): string {
  const reason = reasonOf(error);
  if (reason !== "Internal error") return reason.replace(/^Internal error: /, "");
  const { details, message } = Explained.safeParse(error).data?.data ?? {};
  return details ?? message ?? reason;
}
