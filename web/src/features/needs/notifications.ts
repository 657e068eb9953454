import { needLabels, type Task } from "@deskhand/protocol";
import { useEffect, useRef } from "react";
import { useStoredFlag } from "../../data/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { usePushChannel } from "../notifications/push.ts";

const MOST_AT_ONCE = 5;

export const useNotifying = (): ReturnType<typeof useStoredFlag> => useStoredFlag("notify");

/** Why this browser cannot show notifications here, if it cannot. */
export function obstacle(): string | null {
  if (!isSecureContext) {
    return "Browsers allow notifications only on HTTPS or localhost, and this page is on plain HTTP. The tab's title still shows the count.";
  }
  if (!("Notification" in window)) return "This browser has no notifications. The tab's title still shows the count.";
  return Notification.permission === "denied"
    ? "Notifications are blocked for this site. Allow them in the browser's site settings."
    : null;
}

const signatureOf = ({ id, needs }: Task) => `${id} ${needs?.kind} ${needs?.text}`;

function announce({ id, title, needs }: Task, onClick: () => void): void {
  if (!needs) return;
  try {
    // The tag lets several open tabs show it once.
    const shown = new Notification(`${needLabels[needs.kind]}: ${title}`, { body: needs.text.slice(0, 300), tag: id });
    shown.onclick = () => {
      focus();
      onClick();
      shown.close();
    };
  } catch {
    // Phones allow them only from a service worker. The title and the sidebar still tell.
  }
}

/** Announces each need that arises while the person is looking elsewhere, unless the server pushes it here. */
export function useNeedNotifications(tasks: Task[] | undefined): void {
  const navigate = useNavigate();
  const [wanted] = useNotifying();
  const notifying = !usePushChannel()?.needs && wanted;
  const known = useRef<Set<string>>(null);
  useEffect(() => {
    if (!tasks) return;
    const before = known.current;
    known.current = new Set(tasks.map(signatureOf));
    if (!before || !notifying || obstacle() || document.hasFocus()) return;
    for (const task of tasks.filter((task) => !before.has(signatureOf(task))).slice(0, MOST_AT_ONCE))
      announce(task, () => navigate(paths.needs));
  }, [tasks, notifying, navigate]);
}
