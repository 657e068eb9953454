import type { SavedAutomation } from "@deskhand/protocol";
import type { ReactNode } from "react";
import { Dialog, DoneFooter } from "../../ui/index.ts";
import { SecretOnce } from "../access/secret-once.tsx";

export function AddressDialog({ automation, onClose }: { automation: SavedAutomation; onClose(): void }): ReactNode {
  return (
    <Dialog
      onClose={onClose}
      title={`The address of ${automation.name}`}
      description="Each POST to it starts a run, and its body is attached as an untrusted file."
    >
      <div className="flex flex-col gap-4">
        <p>
          Give GitHub, Gitea, GitLab or a Standard Webhooks sender the secret, and this address:{" "}
          <code className="text-xs select-all wrap-anywhere">{automation.address}</code>
        </p>
        <SecretOnce label="Secret" value={automation.secret ?? ""} />
        <SecretOnce label="Address with the secret, for other senders" value={automation.url ?? ""} />
      </div>
      <DoneFooter onClose={onClose} />
    </Dialog>
  );
}
