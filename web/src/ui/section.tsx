import { type ReactNode, useCallback } from "react";

interface Props {
  /** Makes it a place that an address's fragment can name. */
  id?: string;
  title: string;
  about: string;
  action?: ReactNode;
  children?: ReactNode;
}

/** One part of a page of settings. */
export function Section({ id, title, about, action, children }: Props): ReactNode {
  // The browser looks for the fragment before the page is drawn.
  const reveal = useCallback((section: HTMLElement | null) => {
    if (section?.id && location.hash === `#${section.id}`) section.scrollIntoView();
  }, []);
  return (
    <section id={id} ref={reveal} className="scroll-mt-4">
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <div>
          <h2 className="text-base font-medium">{title}</h2>
          <p className="text-muted">{about}</p>
        </div>
        {action}
      </div>
      {children && <div className="mt-3 rounded-lg border">{children}</div>}
    </section>
  );
}

/** The scrolling column that holds a page's sections. */
export function Sections({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto max-w-2xl space-y-9 px-4 py-8">{children}</div>
    </div>
  );
}
