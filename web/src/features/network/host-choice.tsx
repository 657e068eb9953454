import { networkApi, type Permission, type WebDecision } from "@deskhand/protocol";
import { type ReactNode, useEffect, useState } from "react";
import { useCall } from "../../data/index.ts";
import { Allowed, Button, ErrorText } from "../../ui/index.ts";

const choices = [
  { decision: "task", label: "Allow for this task", variant: "primary", needs: "work" },
  { decision: "project", label: "Allow for the project", variant: "secondary", needs: "maintain" },
  { decision: "deny", label: "Deny", variant: "secondary", needs: "work" },
] as const satisfies { decision: WebDecision; label: string; variant: string; needs: Permission }[];

const READING_MS = 700;

/** Hosts that wait, and the three answers. An answer names the hosts that were on screen and ticked, and no other. */
export function HostChoice({ taskId, hosts }: { taskId: string; hosts: string[] }): ReactNode {
  const [unticked, setUnticked] = useState<string[]>([]);
  const decide = useCall(networkApi.decide, { onSuccess: () => setUnticked([]) });
  const chosen = hosts.length === 1 ? hosts : hosts.filter((host) => !unticked.includes(host));
  // A host that joins just before a click would be approved unread.
  const listed = hosts.join(" ");
  const [read, setRead] = useState(listed);
  useEffect(() => {
    const timer = setTimeout(setRead, READING_MS, listed);
    return () => clearTimeout(timer);
  }, [listed]);
  const toggle = (host: string, ticked: boolean) =>
    setUnticked((old) => (ticked ? old.filter((other) => other !== host) : [...old, host]));
  return (
    <div className="space-y-2.5">
      <ul className="space-y-1 font-mono text-xs/5 wrap-anywhere">
        {hosts.map((host) => (
          <li key={host}>
            {hosts.length === 1 ? (
              host
            ) : (
              <label className="flex items-start gap-2">
                <input
                  type="checkbox"
                  className="mt-0.75 size-3.5 shrink-0 accent-accent-solid"
                  checked={chosen.includes(host)}
                  onChange={(event) => toggle(host, event.target.checked)}
                />
                {host}
              </label>
            )}
          </li>
        ))}
      </ul>
      <div className="flex flex-wrap gap-1.5">
        {choices.map(({ decision, label, variant, needs }) => (
          <Allowed key={decision} to={needs}>
            <Button
              size="sm"
              variant={variant}
              disabled={chosen.length === 0 || read !== listed || decide.isPending}
              onClick={() => decide.mutate({ task: taskId, body: { hosts: chosen, decision } })}
            >
              {label}
            </Button>
          </Allowed>
        ))}
      </div>
      <ErrorText error={decide.error} />
    </div>
  );
}
