import { type Channel, type NotificationSettings, notificationApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import * as z from "zod";
import { api, useMe, useStored } from "../../data/index.ts";

export const settingsQuery = { queryKey: ["notifications"], queryFn: () => api.call(notificationApi.show, {}) };

/** The channel that pushes to this browser, and the session that it ends with. */
const Kept = z
  .object({ id: z.string(), sessionId: z.string().nullable(), needs: z.boolean(), finished: z.boolean() })
  .nullable();
type Kept = z.infer<typeof Kept>;

export const useKeptPush = () => useStored(`push-${useMe().data?.person.id}`, Kept, null);

export function pushObstacle(): string | null {
  if (!isSecureContext) return "Browsers allow push only on HTTPS or localhost, and this page is on plain HTTP.";
  if (!("PushManager" in window)) {
    return "This browser has no push. On an iPhone or iPad, add Deskhand to the Home Screen and open it from there.";
  }
  return null;
}

async function subscribe(pushKey: string): Promise<PushSubscription> {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("Notifications are blocked for this site. Allow them in the browser's site settings.");
  }
  await navigator.serviceWorker.register("/service-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  // An earlier subscription may be another person's, or made with another installation's key.
  await (await pushManager.getSubscription())?.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: pushKey }).catch((cause: Error) => {
    const advice = "Check that this is not a private window, and that the browser's push service is turned on.";
    throw new Error(`The browser could not subscribe (${cause.message}). ${advice}`);
  });
}

async function register(
  subscription: PushSubscription,
  { sessionId }: NotificationSettings,
  choice?: Pick<Channel, "needs" | "finished">,
): Promise<Kept> {
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  const { id, needs, finished } = await api.call(notificationApi.add, {
    body: { kind: "push", address: subscription.endpoint, keys: { p256dh, auth }, ...choice },
  });
  return { id, sessionId, needs, finished };
}

export const startPush = async (settings: NotificationSettings): Promise<Kept> =>
  register(await subscribe(settings.pushKey), settings);

async function renewPush(settings: NotificationSettings, { needs, finished }: NonNullable<Kept>): Promise<Kept> {
  const subscription = await (await navigator.serviceWorker.getRegistration())?.pushManager.getSubscription();
  return subscription ? register(subscription, settings, { needs, finished }) : null;
}

/** This browser's channel, which it asks for again when its person has signed in again. Use it once, in the shell. */
export function usePushChannel(): Channel | undefined {
  const [kept, setKept] = useKeptPush();
  const settings = useQuery({ ...settingsQuery, enabled: kept !== null }).data;
  const channel = settings?.channels.find(({ id }) => id === kept?.id);
  useEffect(() => {
    if (!kept || !settings) return;
    // If that fails, the Account page shows that push is off, and the next load tries again.
    if (kept.sessionId !== settings.sessionId) renewPush(settings, kept).then(setKept, () => {});
    else if (channel) setKept({ ...kept, needs: channel.needs, finished: channel.finished });
  }, [kept, setKept, settings, channel]);
  return channel;
}
