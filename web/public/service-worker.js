// It only shows what the server pushes. With no handler for `fetch` it sees no request, and it keeps no cache.

addEventListener("install", () => skipWaiting());

addEventListener("push", (event) => {
  const { title, body, path, tag } = event.data.json();
  const shown = { body, tag, renotify: true, icon: "/icons/192.png", badge: "/icons/badge.png", data: { path } };
  event.waitUntil(registration.showNotification(title, shown));
});

/** A window that is elsewhere is left there, since it may hold a draft or an upload. */
async function open(path) {
  const url = new URL(path, location.origin).href;
  const there = (await clients.matchAll({ includeUncontrolled: true })).find((client) => client.url === url);
  await (there ? there.focus() : clients.openWindow(url));
}

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data.path));
});
