import { summaryApi } from "@deskhand/protocol";
import { handle } from "../../base/routes/handler.ts";
import type { Feature } from "../../work/feature.ts";
import { createSummarize, type Summarize, type SummaryNeeds } from "./summarize.ts";

export function summary(needs: SummaryNeeds): Feature & { summarize: Summarize } {
  const summarize = createSummarize(needs);
  return { summarize, routes: [handle(summaryApi.show, ({ params }) => summarize(params.task))] };
}
