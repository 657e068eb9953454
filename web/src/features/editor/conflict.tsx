import { shortId } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Banner, Button } from "../../ui/index.ts";
import { TextChanges } from "../diff/text-changes.tsx";
import type { FileDraft } from "./use-file-draft.ts";

/** Both versions of a file that changed under a draft. */
export function Conflict({ draft, name }: { draft: FileDraft; name: string }): ReactNode {
  if (draft.state !== "conflict") return null;
  return (
    <section aria-label="Both versions" className="flex shrink-0 flex-col gap-2">
      <Banner
        tone="warning"
        actions={
          <>
            <Button size="sm" onClick={draft.discard}>
              Take theirs
            </Button>
            <Button size="sm" onClick={draft.overwrite}>
              Save mine over it
            </Button>
          </>
        }
      >
        Someone changed {name} while you were editing. Your draft is kept.
      </Banner>
      <TextChanges
        label="Their version beside yours"
        before={draft.current.text}
        after={draft.text}
        sides={[`Theirs${draft.current.commit ? ` · ${shortId(draft.current.commit)}` : ""}`, "Yours"]}
        className="max-h-64"
      />
    </section>
  );
}
