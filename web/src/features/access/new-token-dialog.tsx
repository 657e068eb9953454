import { TokenScope, tokenApi } from "@deskhand/protocol";
import { type ReactNode, useState } from "react";
import { useCall } from "../../data/index.ts";
import {
  Button,
  Dialog,
  DialogFooter,
  ErrorText,
  Field,
  Form,
  Input,
  Options,
  Select,
  SubmitFooter,
} from "../../ui/index.ts";
import { DAY } from "./lifetime.tsx";
import { SecretOnce } from "./secret-once.tsx";

export function NewTokenDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState("");
  const [scope, setScope] = useState<TokenScope>("full");
  const [days, setDays] = useState(0);
  const create = useCall(tokenApi.create, { gcTime: 0 });
  return (
    <Dialog
      onClose={onClose}
      title="New API token"
      description="Send it as a bearer token, or set DESKHAND_TOKEN to it."
    >
      {create.data ? (
        <>
          <SecretOnce label="Token" value={create.data.secret} />
          <DialogFooter>
            <Button variant="primary" onClick={onClose}>
              Done
            </Button>
          </DialogFooter>
        </>
      ) : (
        <Form
          onSubmit={() => create.mutate({ body: { name, scope, seconds: days * DAY || undefined } })}
          className="space-y-3"
        >
          <Field label="Name" hint="The audit log names the token behind each action.">
            <Input
              required
              maxLength={60}
              placeholder="ci"
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
          </Field>
          <div className="grid gap-3 sm:grid-cols-2">
            <Field label="Access">
              <Select value={scope} onChange={({ target }) => setScope(TokenScope.parse(target.value))}>
                <option value="full">Everything but tokens and sign-ins</option>
                <option value="metrics">Metrics only</option>
              </Select>
            </Field>
            <Field label="Expires">
              <Select value={days} onChange={({ target }) => setDays(Number(target.value))}>
                <option value={0}>Never</option>
                <Options values={[7, 30, 90, 365]} label={(count) => `In ${count} days`} />
              </Select>
            </Field>
          </div>
          <ErrorText error={create.error} />
          <SubmitFooter busy={create.isPending}>Make the token</SubmitFooter>
        </Form>
      )}
    </Dialog>
  );
}
