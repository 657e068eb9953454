import { createHash } from "node:crypto";

export const INSTALLATION_LABEL = "deskhand.installation";
export const SANDBOX_LABEL = "deskhand.sandbox";

/** A sandbox's container, volume and network share one name and one set of labels. */
export interface Identity {
  name: string;
  labels: Record<string, string>;
}

export function identify(installationId: string, id: string): Identity {
  if (!/^[\w-]{1,64}$/.test(id)) throw new Error(`${JSON.stringify(id)} is not a sandbox id`);
  const installation = createHash("sha256").update(installationId).digest("hex").slice(0, 10);
  return {
    name: `deskhand-${installation}-${id}`,
    labels: { [INSTALLATION_LABEL]: installationId, [SANDBOX_LABEL]: id },
  };
}

export function labelFilter(labels: Record<string, string>): { label: string[] } {
  return { label: Object.entries(labels).map(([name, value]) => `${name}=${value}`) };
}
