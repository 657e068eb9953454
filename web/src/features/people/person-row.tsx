import { signOnApi, type User, userApi } from "@deskhand/protocol";
import { Ellipsis, Link2, MonitorSmartphone, Pencil, Unlink, UserMinus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, useMe } from "../../data/index.ts";
import {
  Badge,
  ConfirmDialog,
  Dialog,
  DialogFooter,
  IconButton,
  Menu,
  MenuItem,
  MenuSeparator,
  Row,
  TimeAgo,
} from "../../ui/index.ts";
import { NewLinkDialog } from "./link-once.tsx";
import { PersonDialog } from "./person-dialog.tsx";
import { RevokeAllButton, SessionList } from "./session-list.tsx";

function Standing({ seenAt, invitedUntil }: User): ReactNode {
  if (seenAt)
    return (
      <>
        Seen <TimeAgo at={seenAt} />
      </>
    );
  if (!invitedUntil) return "Not signed in";
  return Date.parse(invitedUntil) > Date.now() ? "Invited" : "The invitation has expired";
}

export function PersonRow({ user }: { user: User }): ReactNode {
  const [open, setOpen] = useState<"edit" | "link" | "sessions" | "unlink" | "remove">();
  const close = () => setOpen(undefined);
  const isMe = useMe().data?.person.id === user.id;
  return (
    <Row
      heading={
        <>
          {user.name}
          {isMe && <span className="font-normal text-muted"> (you)</span>}
        </>
      }
      detail={
        <>
          {user.email && `${user.email} · `}
          {user.signOn && "Single sign-on · "}
          <Standing {...user} />
        </>
      }
    >
      {user.admin && <Badge tone="accent">Administrator</Badge>}
      <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${user.name}`} />}>
        <MenuItem icon={Pencil} onSelect={() => setOpen("edit")}>
          Edit…
        </MenuItem>
        <MenuItem icon={Link2} onSelect={() => setOpen("link")}>
          New sign-in link…
        </MenuItem>
        <MenuItem icon={MonitorSmartphone} onSelect={() => setOpen("sessions")}>
          Sessions…
        </MenuItem>
        {user.signOn && (
          <MenuItem icon={Unlink} onSelect={() => setOpen("unlink")}>
            Unlink single sign-on…
          </MenuItem>
        )}
        <MenuSeparator />
        <MenuItem icon={UserMinus} danger onSelect={() => setOpen("remove")}>
          Remove…
        </MenuItem>
      </Menu>
      {open === "edit" && <PersonDialog user={user} onClose={close} />}
      {open === "link" && <NewLinkDialog user={user} onClose={close} />}
      {open === "sessions" && (
        <Dialog onClose={close} title={`Sessions of ${user.name}`}>
          <div className="rounded-lg border">
            <SessionList user={user} />
          </div>
          <DialogFooter>
            <RevokeAllButton user={user} />
          </DialogFooter>
        </Dialog>
      )}
      <ConfirmDialog
        open={open === "unlink"}
        onClose={close}
        title={`Unlink ${user.name}?`}
        description="Their account at the provider no longer signs them in. The sessions that it began end, and they lose the roles that its groups gave. With a new sign-in link, they can link another."
        confirmLabel="Unlink"
        onConfirm={() => api.call(signOnApi.unlink, { user: user.id })}
      />
      <ConfirmDialog
        open={open === "remove"}
        onClose={close}
        title={`Remove ${user.name}?`}
        description="Their sessions, tokens and links end at once, and single sign-on does not let them back in. What they did keeps their name."
        confirmLabel="Remove"
        onConfirm={() => api.call(userApi.remove, { user: user.id })}
      />
    </Row>
  );
}
