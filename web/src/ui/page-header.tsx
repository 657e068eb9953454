import { PanelLeft } from "lucide-react";
import { createContext, type ReactNode, use, useEffect } from "react";
import { IconButton } from "./button.tsx";
import { Link } from "./navigation/index.ts";

export const ToggleSidebar = createContext<() => void>(() => {});

/** How many things wait for the person. It goes before the window's title. */
export const TitleCount = createContext(0);

interface Props {
  title: string;
  parent?: { label: string; href: string };
  /** A line under the title. */
  subtitle?: ReactNode;
  /** The page's actions. */
  children?: ReactNode;
}

/** The first thing on every page: its `h1`, the window's title, and the way to the sidebar on a phone. */
export function PageHeader({ title, parent, subtitle, children }: Props): ReactNode {
  const count = use(TitleCount);
  useEffect(() => {
    document.title = `${count > 0 ? `(${count}) ` : ""}${title} · Deskhand`;
  }, [title, count]);
  return (
    <header className="flex h-12 shrink-0 items-center gap-2 border-b px-3">
      <IconButton icon={PanelLeft} label="Toggle the sidebar" onClick={use(ToggleSidebar)} />
      <div className="min-w-0 flex-1">
        <div className="flex items-center gap-2">
          {parent && (
            <span className="flex shrink-0 gap-2 text-muted max-sm:hidden">
              <Link href={parent.href} className="max-w-48 truncate hover:text-fg">
                {parent.label}
              </Link>
              <span aria-hidden>/</span>
            </span>
          )}
          <h1 className="truncate font-medium" title={title}>
            {title}
          </h1>
        </div>
        {subtitle && <div className="flex items-center gap-2">{subtitle}</div>}
      </div>
      <div className="flex shrink-0 items-center gap-1.5">{children}</div>
    </header>
  );
}
