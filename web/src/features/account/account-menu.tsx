import { CircleUser, LogOut } from "lucide-react";
import type { ReactNode } from "react";
import { useMe } from "../../data/index.ts";
import { IconButton, Menu, MenuItem } from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { useSignOut } from "./sign-out.tsx";

export function AccountMenu({ onNavigate }: { onNavigate?: () => void }): ReactNode {
  const navigate = useNavigate();
  const me = useMe().data;
  const signOut = useSignOut();
  function openAccount(): void {
    navigate(paths.account);
    onNavigate?.();
  }
  return (
    <Menu align="start" trigger={<IconButton icon={CircleUser} label="Your account" />}>
      {me?.team && <p className="max-w-56 truncate px-2 py-1.5 text-xs text-muted">Signed in as {me.person.name}</p>}
      <MenuItem icon={CircleUser} onSelect={openAccount}>
        Account
      </MenuItem>
      <MenuItem icon={LogOut} onSelect={() => signOut.mutate({})}>
        Sign out
      </MenuItem>
    </Menu>
  );
}
