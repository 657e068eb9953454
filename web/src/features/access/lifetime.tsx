import type { Token } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { formatMoment } from "../../data/format/format.ts";
import { TimeAgo } from "../../ui/index.ts";

export const HOUR = 3600;
export const DAY = 24 * HOUR;

export function Lifetime({ usedAt, expiresAt }: Pick<Token, "usedAt" | "expiresAt">): ReactNode {
  return (
    <>
      {usedAt ? (
        <>
          Used <TimeAgo at={usedAt} />
        </>
      ) : (
        "Never used"
      )}
      {" · "}
      {expiresAt ? `Expires ${formatMoment(expiresAt)}` : "Does not expire"}
    </>
  );
}
