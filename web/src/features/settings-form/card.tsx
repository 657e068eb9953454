import { type ReactNode, useId } from "react";

interface Props {
  title: string;
  description?: ReactNode;
  /** Beside the title. */
  badge?: ReactNode;
  footer?: ReactNode;
  children?: ReactNode;
}

export function Card({ title, description, badge, footer, children }: Props): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className="rounded-lg border">
      <div className="flex flex-col gap-4 p-4">
        <div>
          <div className="flex flex-wrap items-center gap-x-2">
            <h2 id={id} className="text-base font-semibold">
              {title}
            </h2>
            {badge}
          </div>
          {description && <p className="mt-0.5 text-muted">{description}</p>}
        </div>
        {children}
      </div>
      {footer && (
        <div className="flex flex-wrap items-center justify-end gap-2 rounded-b-lg border-t bg-canvas px-4 py-2">
          {footer}
        </div>
      )}
    </section>
  );
}
