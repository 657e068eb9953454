import { accessApi } from "@deskhand/protocol";
import { LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { useCall } from "../../data/index.ts";
import { Button, toast } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";

export const useSignOut = () =>
  useCall(accessApi.signOut, { onSuccess: () => location.assign(paths.home), onError: toast.error });

export function SignOutButton(): ReactNode {
  const signOut = useSignOut();
  return (
    <Button icon={LogOut} busy={signOut.isPending} onClick={() => signOut.mutate({})}>
      Sign out
    </Button>
  );
}
