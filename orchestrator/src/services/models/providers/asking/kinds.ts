import { formatOfKind, type ModelFormat, type ProviderKind } from "@deskhand/protocol";
import { geminiPath } from "../../wire/routes.ts";

export interface Kind {
  format: ModelFormat;
  /** The maker's own address. Without one, a person must give it, and may give no key. */
  baseUrl?: string;
  listPath: string;
  /** The version in its address, where that is not `v1`. */
  version?: string;
  inferencePath(model: string): string;
  headers(key: string | null): Record<string, string>;
}

const bearer = (key: string | null): Record<string, string> => (key ? { authorization: `Bearer ${key}` } : {});

export const kinds: Record<ProviderKind, Kind> = {
  anthropic: {
    format: formatOfKind.anthropic,
    baseUrl: "https://api.anthropic.com/v1",
    listPath: "/models?limit=1000",
    inferencePath: () => "/messages",
    headers: (key) => ({ "anthropic-version": "2023-06-01", ...(key && { "x-api-key": key }) }),
  },
  openai: {
    format: formatOfKind.openai,
    baseUrl: "https://api.openai.com/v1",
    listPath: "/models",
    inferencePath: () => "/responses",
    headers: bearer,
  },
  gemini: {
    format: formatOfKind.gemini,
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    version: "v1beta",
    listPath: "/models?pageSize=1000",
    inferencePath: (model) => geminiPath(model, "generateContent"),
    headers: (key): Record<string, string> => (key ? { "x-goog-api-key": key } : {}),
  },
  "openai-compatible": {
    format: formatOfKind["openai-compatible"],
    listPath: "/models",
    inferencePath: () => "/chat/completions",
    headers: bearer,
  },
};
