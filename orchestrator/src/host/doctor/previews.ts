import { lookup } from "node:dns/promises";
import type { Settings } from "../../base/settings/settings.ts";
import { type Check, failing, passing } from "./check.ts";

const NAME = "previews";

/** `resolve` is the system's resolver, except in tests. */
export async function checkPreviews(
  { previewDomain, url, bind }: Pick<Settings, "previewDomain" | "url" | "bind">,
  resolve: (name: string) => Promise<{ address: string }> = lookup,
): Promise<Check> {
  if (previewDomain === "localhost") {
    const remedy = "Browsers on other machines need DESKHAND_PREVIEW_DOMAIN, or a forwarded port.";
    const isShared = url !== undefined || bind !== "127.0.0.1";
    return { ...passing(NAME, "Previews open under *.localhost"), remedy: isShared ? remedy : null };
  }
  return resolve(`doctor.${previewDomain}`).then(
    ({ address }) => passing(NAME, `*.${previewDomain} leads to ${address}`),
    () => failing(NAME, `*.${previewDomain} has no address`, "Add a wildcard DNS record that leads to this server."),
  );
}
