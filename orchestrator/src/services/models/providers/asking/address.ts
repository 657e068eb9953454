import { UserError } from "../../../../base/errors.ts";

export interface Address {
  /** Where the API may be, likeliest first. */
  bases: [string, ...string[]];
  /** Its models go by the names of deployments, which its listing does not hold. */
  azure: boolean;
  /** The deployment that the address names. */
  deployment?: string;
}

const LOCAL = /^(localhost|[\d.]+|\[.*\]|[^./]+)(:\d+)?(\/|$)/;
const AZURE = /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$|\.api\.cognitive\.microsoft\.com$/;

/** People paste an address with or without `/v1`, or a whole route. */
export function readAddress(given: string, version = "v1"): Address {
  const url = URL.parse(given.includes("://") ? given : `${LOCAL.test(given) ? "http" : "https"}://${given}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new UserError(
      "bad_provider_address",
      "That is not an http or https address. Give one like http://localhost:11434.",
    );
  }
  if (url.username || url.password || [...url.searchParams.keys()].some((name) => name !== "api-version")) {
    throw new UserError(
      "bad_provider_address",
      "The address may not hold a user name, a password or a query. Give the key in its own field.",
    );
  }
  const path = url.pathname.replace(/\/+$/, "").replace(/\/(chat\/completions|messages|responses|models)$/, "");
  const azure =
    AZURE.test(url.hostname) || url.searchParams.has("api-version") || path.includes("/openai/deployments/");
  if (azure && !/\/anthropic(\/|$)/.test(path)) {
    // The portal shows dated routes. Every resource also serves `/openai/v1`, which takes no `api-version`.
    const prefix = path.replace(/\/(openai|models|api\/projects|v1)(\/.*)?$/, "");
    const deployment = /\/deployments\/([\w.-]+)/.exec(path)?.[1];
    return { bases: [`${url.origin}${prefix}/openai/v1`], azure, ...(deployment && { deployment }) };
  }
  const base = url.origin + path;
  return { bases: /\/v\d[^/]*(\/|$)/.test(path) ? [base] : [`${base}/${version}`, base], azure };
}
