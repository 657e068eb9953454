import { rootCertificates } from "node:tls";

const MAX_CERTIFICATES = 200;

const contentOf = (pem: string) => pem.replace(/\s/g, "");

/** The certificates in PEM texts that Node does not already trust. A private key beside them is left out. */
export function extraCertificates(texts: string[]): string {
  const seen = new Set(rootCertificates.map(contentOf));
  const found = texts.join("\n").match(/-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----/g) ?? [];
  const extra = found.filter((pem) => !seen.has(contentOf(pem)) && seen.add(contentOf(pem)));
  return extra
    .slice(0, MAX_CERTIFICATES)
    .map((pem) => `${pem}\n`)
    .join("");
}
