import { createMasker } from "@deskhand/protocol/link";

const MASK = "[secret]";

/** Masks every string of a JSON value, keys too. Pictures and other bytes, which MCP sends in base64, are searched decoded. */
export function maskJson<Value>(value: Value, secrets: string[]): Value {
  const masker = createMasker(secrets.map((secret) => ({ value: secret, mask: MASK })));

  function maskBytes(base64: string): string {
    const masking = masker.begin();
    const bytes = Buffer.from(base64, "base64");
    const shown = Buffer.concat([masking.push(bytes), masking.end()]);
    return shown.equals(bytes) ? masker.text(base64) : shown.toString("base64");
  }

  function walk(part: unknown, isBytes = false): unknown {
    if (typeof part === "string") return isBytes ? maskBytes(part) : masker.text(part);
    if (Array.isArray(part)) return part.map((item) => walk(item));
    if (typeof part !== "object" || part === null) return part;
    const bytesKey = "uri" in part ? "blob" : "mimeType" in part ? "data" : undefined;
    return Object.fromEntries(
      Object.entries(part).map(([key, item]) => [masker.text(key), walk(item, key === bytesKey)]),
    );
  }
  return walk(value) as Value;
}
