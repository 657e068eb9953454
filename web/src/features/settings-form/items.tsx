import type { ReactNode } from "react";
import { Banner } from "../../ui/index.ts";

export function Items({ empty, children }: { empty: ReactNode; children: ReactNode[] }): ReactNode {
  return children.length === 0 ? empty : <ul className="divide-y rounded-lg border">{children}</ul>;
}

interface Props {
  /** Its name, and badges. */
  heading: ReactNode;
  detail: ReactNode;
  actions: ReactNode;
  problem: string | null;
  children?: ReactNode;
}

/** Something that a project has several of, such as a repository or a secret. */
export function Item({ heading, detail, actions, problem, children }: Props): ReactNode {
  return (
    <li className="flex flex-col gap-2 p-3">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1">{heading}</div>
          <p className="mt-1 text-xs text-muted wrap-anywhere">{detail}</p>
        </div>
        {actions}
      </div>
      {problem && <Banner tone="danger">{problem}</Banner>}
      {children}
    </li>
  );
}
