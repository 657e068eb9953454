import type { Settings } from "../settings/settings.ts";

/** The address by which a caller knows the server, given the host that its request names. */
export const ownAddress = ({ url }: Pick<Settings, "url">, host: string | undefined): string => url ?? `http://${host}`;
