import type { ReactNode } from "react";
import { Field, Input } from "../../ui/index.ts";
import { CopyButton } from "../control/copy-button.tsx";

/** A secret that the server keeps only the hash of. */
export function SecretOnce({ label, value }: { label: string; value: string }): ReactNode {
  return (
    <Field label={label} hint="Copy it now. It is not shown again.">
      <div className="flex gap-2">
        <Input
          readOnly
          autoFocus
          value={value}
          className="font-mono text-xs"
          onFocus={({ target }) => target.select()}
        />
        <CopyButton text={value}>Copy</CopyButton>
      </div>
    </Field>
  );
}
