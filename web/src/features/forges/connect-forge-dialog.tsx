import { type Forge, ForgeKind, forgeApi, forgeKinds } from "@deskhand/protocol";
import { Plug } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import { Dialog, DialogButton, DialogForm, Field, Input, type ReadField, Segmented, toast } from "../../ui/index.ts";

const kinds = ForgeKind.options.map((value) => ({ value, label: forgeKinds[value].label }));

/** With a `forge`, it replaces that one's token. */
export function ConnectForgeDialog({ forge, onClose }: { forge?: Forge; onClose: () => void }): ReactNode {
  const [kind, setKind] = useState<ForgeKind>(forge?.kind ?? "github");
  const { hosted, token } = forgeKinds[kind];
  const connect = useCall(forgeApi.connect, {
    onSuccess: ({ name, account }) => {
      onClose();
      toast.success(`Connected ${name} as ${account}.`);
    },
  });

  function submit(field: ReadField): void {
    connect.mutate({ body: { kind, url: forge?.url ?? field("url"), token: field("token") } });
  }

  return (
    <Dialog
      onClose={onClose}
      size="sm"
      title={forge ? `Replace the token for ${forge.name}` : "Connect a forge"}
      description="The token is checked, then stored encrypted. It never enters a sandbox."
    >
      <DialogForm label="Check and connect" call={connect} onSubmit={submit} autoComplete="off">
        {!forge && (
          <Segmented
            label="Kind of forge"
            value={kind}
            options={kinds}
            onChange={(next) => {
              setKind(next);
              connect.reset();
            }}
          />
        )}
        {/* Emptied with the kind, so that a token typed for one forge is never sent to another. */}
        <div key={kind} className="space-y-4">
          {!forge && (
            <Field label="Address" hint={hosted && "Only for a server of your own."}>
              <Input
                name="url"
                required={!hosted}
                spellCheck={false}
                placeholder={hosted ?? "https://git.example.com"}
              />
            </Field>
          )}
          <Field label="Token" hint={token}>
            <Input name="token" type="password" autoComplete="new-password" required />
          </Field>
        </div>
      </DialogForm>
    </Dialog>
  );
}

export function ConnectForgeButton(): ReactNode {
  return (
    <DialogButton icon={Plug} dialog={(close) => <ConnectForgeDialog onClose={close} />}>
      Connect a forge
    </DialogButton>
  );
}
