import { type ReactNode, useEffect } from "react";
import { Button } from "../../../ui/index.ts";
import { Logo } from "../../../ui/logo.tsx";

export function SignedOut(): ReactNode {
  useEffect(() => {
    document.title = "Sign in · Deskhand";
  }, []);
  return (
    <main className="flex min-h-dvh items-center justify-center p-4">
      <div className="flex w-full max-w-sm flex-col items-start gap-3 rounded-xl border bg-surface p-6 shadow-xs">
        <Logo size={32} />
        <h1 className="text-lg font-semibold tracking-tight">Sign in to Deskhand</h1>
        <p className="text-muted">On the machine that runs Deskhand, run this and open the link that it prints.</p>
        <code className="w-full rounded-md border bg-subtle px-3 py-2 select-all">npx deskhand login</code>
        <p className="text-xs text-muted">
          If the link names another address, replace its start with{" "}
          <code className="wrap-anywhere">{location.origin}</code>.
        </p>
        <Button onClick={() => location.reload()}>I have signed in</Button>
      </div>
    </main>
  );
}
