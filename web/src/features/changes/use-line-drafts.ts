import { LineComment } from "@deskhand/protocol";
import * as z from "zod";
import { type Drafts, useDrafts } from "../comments/use-drafts.ts";
import type { LineDraft } from "../diff/rows.ts";

const LineDrafts = z.array(LineComment.extend({ id: z.string(), text: z.string() }));

export const useLineDrafts = (taskId: string): Drafts<LineDraft> => useDrafts(`line-comments:${taskId}`, LineDrafts);
