import { createHash } from "node:crypto";

const INLINE_SCRIPT = /<script(?![^>]*\ssrc=)[^>]*>(.*?)<\/script>/gs;

/** The content security policy of an exported page. Its inline scripts, which Next writes, are allowed by hash. */
export function policyOf(html: string, previewDomain?: string): string {
  const hashes = [...html.matchAll(INLINE_SCRIPT)].map(
    ([, script = ""]) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`,
  );
  return [
    "default-src 'none'",
    ["script-src 'self'", ...new Set(hashes)].join(" "),
    // The editor, the terminal and the preview of a page write style elements. No style can reach another host.
    "style-src 'self' 'unsafe-inline'",
    // noVNC decodes its JPEG tiles and cursors as data addresses.
    "img-src 'self' data:",
    "font-src 'self' data:",
    // The timeline fetches a segment whole, so that seeking in it takes no request.
    "media-src 'self' blob:",
    "connect-src 'self'",
    `frame-src 'self'${previewDomain ? ` *.${previewDomain}:*` : ""}`,
    "worker-src 'self'",
    "manifest-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}
