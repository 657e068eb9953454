import { type Member, memberApi, type Project, Role } from "@deskhand/protocol";
import { Plus, Users } from "lucide-react";
import type { ReactNode } from "react";
import { api, useAllowed, useCall, useMe, useReply } from "../../data/index.ts";
import {
  Allowed,
  Badge,
  DialogButton,
  Empty,
  LinkButton,
  Options,
  Pending,
  RemoveButton,
  Select,
  toast,
} from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { Card } from "../settings-form/card.tsx";
import { Items } from "../settings-form/items.tsx";
import { AddMemberDialog } from "./add-member-dialog.tsx";
import { roles } from "./roles.ts";

function MemberRow({ project, member }: { project: Project; member: Member }): ReactNode {
  const { person, role, fromGroup } = member;
  const input = { project: project.id, person: person.id };
  const set = useCall(memberApi.set, { onError: toast.error });
  const isMe = useMe().data?.person.id === person.id;
  return (
    <li className="flex min-h-12 items-center gap-2 px-3 py-2">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">
          {person.name} {isMe && <span className="font-normal text-muted">(you)</span>}
        </p>
        {fromGroup && <p className="text-xs text-muted">From a sign-on group</p>}
      </div>
      {useAllowed("maintain") ? (
        <>
          <div className="w-32 shrink-0">
            <Select
              aria-label={`Role of ${person.name}`}
              value={set.isPending ? set.variables.body.role : role}
              onChange={({ target }) => set.mutate({ ...input, body: { role: Role.parse(target.value) } })}
            >
              <Options values={Role.options} label={(each) => roles[each].label} />
            </Select>
          </div>
          <RemoveButton
            label={`Remove ${person.name}`}
            description={`What they have open in ${project.name} closes at once, and their automations and webhooks there pause.${fromGroup ? " Their group gives the role back when they next sign in." : ""}`}
            confirmLabel="Remove from the project"
            onConfirm={() => api.call(memberApi.remove, input)}
          />
        </>
      ) : (
        <Badge>{roles[role].label}</Badge>
      )}
    </li>
  );
}

export function Members({ project }: { project: Project }): ReactNode {
  const { data, error, refetch } = useReply(["people", "members", project.id], memberApi.list, { project: project.id });
  const footer = (
    <>
      <Allowed to="administer">
        <LinkButton size="sm" variant="ghost" href={paths.people}>
          Invite someone new
        </LinkButton>
      </Allowed>
      <DialogButton size="sm" icon={Plus} dialog={(close) => <AddMemberDialog project={project} onClose={close} />}>
        Add a member
      </DialogButton>
    </>
  );
  return (
    <Card
      title="Members"
      description="Only these people and the administrators can see this project."
      footer={useAllowed("maintain") && footer}
    >
      {data ? (
        <Items empty={<Empty icon={Users} title="Nobody has a role here yet" />}>
          {data.map((member) => (
            <MemberRow key={member.person.id} project={project} member={member} />
          ))}
        </Items>
      ) : (
        <Pending error={error} onRetry={refetch} />
      )}
      <dl className="grid grid-cols-[auto_1fr] gap-x-3 gap-y-1 text-xs">
        {Role.options.map((role) => (
          <div key={role} className="contents">
            <dt className="font-medium">{roles[role].label}</dt>
            <dd className="text-muted">{roles[role].about}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
