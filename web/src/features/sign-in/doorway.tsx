import { type ReactNode, useEffect } from "react";
import { Logo } from "../../ui/logo.tsx";

/** A page for someone who is not signed in. */
export function Doorway({
  title,
  heading,
  children,
}: {
  title: string;
  heading: string;
  children: ReactNode;
}): ReactNode {
  useEffect(() => {
    document.title = `${title} · Deskhand`;
  }, [title]);
  return (
    <main className="flex min-h-dvh items-center justify-center p-4">
      <div className="flex w-full max-w-sm flex-col items-start gap-3 rounded-xl border bg-surface p-6 shadow-xs">
        <Logo size={32} />
        <h1 className="text-lg font-semibold tracking-tight wrap-anywhere">{heading}</h1>
        {children}
      </div>
    </main>
  );
}
