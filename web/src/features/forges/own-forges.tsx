import { forgeKinds, type OwnForge, ownForgeApi } from "@deskhand/protocol";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, keys, useCall, useMe, useReply } from "../../data/index.ts";
import {
  Badge,
  Button,
  Dialog,
  DialogForm,
  Field,
  IconButton,
  Input,
  RemoveButton,
  Row,
  RowList,
  Section,
  toast,
} from "../../ui/index.ts";

function TokenDialog({ forge: { name, kind }, onClose }: { forge: OwnForge; onClose: () => void }): ReactNode {
  const connect = useCall(ownForgeApi.connect, {
    onSuccess: ({ account }) => {
      onClose();
      toast.success(`Your pull requests on ${name} will be opened as ${account}.`);
    },
  });
  return (
    <Dialog
      onClose={onClose}
      size="sm"
      title={`Your token for ${name}`}
      description="It is checked, then stored encrypted. It only opens the pull requests that you ask for."
    >
      <DialogForm
        label="Check and save"
        call={connect}
        onSubmit={(field) => connect.mutate({ forge: name, body: { token: field("token") } })}
        autoComplete="off"
      >
        <Field label="Token" hint={forgeKinds[kind].token}>
          <Input name="token" type="password" autoComplete="new-password" required />
        </Field>
      </DialogForm>
    </Dialog>
  );
}

function OwnForgeRow({ forge }: { forge: OwnForge }): ReactNode {
  const [editing, setEditing] = useState(false);
  const { name, account, problem } = forge;
  return (
    <Row heading={name} detail={problem ?? (account === null ? "As Deskhand's shared account" : `As ${account}`)}>
      {problem && <Badge tone="danger">Replace it</Badge>}
      {account === null ? (
        <Button size="sm" icon={KeyRound} onClick={() => setEditing(true)}>
          Add your token<span className="sr-only"> for {name}</span>
        </Button>
      ) : (
        <>
          <IconButton icon={KeyRound} label={`Replace your token for ${name}`} onClick={() => setEditing(true)} />
          <RemoveButton
            label={`Remove your token for ${name}`}
            description="Your later pull requests are opened as Deskhand's shared account."
            confirmLabel="Remove token"
            onConfirm={() => api.call(ownForgeApi.remove, { forge: name })}
          />
        </>
      )}
      {editing && <TokenDialog forge={forge} onClose={() => setEditing(false)} />}
    </Row>
  );
}

/** For the Account page. One person's token is the shared one. */
export function OwnForgesSection(): ReactNode {
  const query = useReply([...keys.forges, "own"], ownForgeApi.list, {});
  if (!useMe().data?.team && !query.data?.some(({ account }) => account !== null)) return null;
  return (
    <Section id="forges" title="Pull requests" about="With your own token, they are opened as you.">
      <RowList query={query} empty="An administrator has yet to connect a forge.">
        {(forge) => <OwnForgeRow key={forge.name} forge={forge} />}
      </RowList>
    </Section>
  );
}
