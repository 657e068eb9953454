import type { ReactNode } from "react";
import { Banner } from "../../ui/index.ts";

export function Warnings({ warnings }: { warnings: string[] }): ReactNode {
  return warnings.map((warning) => (
    <Banner key={warning} tone="warning">
      {warning}
    </Banner>
  ));
}
