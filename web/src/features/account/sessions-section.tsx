import { LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Section } from "../../ui/index.ts";
import { useSignOut } from "./use-sign-out.ts";

export function SessionsSection(): ReactNode {
  const signOut = useSignOut();
  return (
    <Section
      title="Sessions"
      about="The browsers in which you are signed in."
      action={
        <Button icon={LogOut} busy={signOut.isPending} onClick={() => signOut.mutate({})}>
          Sign out
        </Button>
      }
    />
  );
}
