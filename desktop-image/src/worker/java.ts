import { succeeds } from "../shared/failures.ts";
import { RUNTIME } from "../shared/places.ts";
import { run } from "./desktop/programs.ts";

const TRUST_STORE = `${RUNTIME}/authorities.p12`;
/** The store holds only public certificates, but Java reads none from a store without a password. */
const PASSWORD = "changeit";

/** A JVM reads neither the proxy variables nor a PEM file. `authorities` replaces those that it came with. */
export async function javaOptions(authorities: string | null): Promise<string> {
  const proxy = URL.parse(process.env.HTTP_PROXY ?? "");
  const properties = ["http", "https"].flatMap((scheme) =>
    proxy ? [`${scheme}.proxyHost=${proxy.hostname}`, `${scheme}.proxyPort=${proxy.port}`] : [],
  );
  // Since 3.9, Maven ignores those unless it is told not to.
  properties.push("aether.connector.http.useSystemProperties=true");
  if (authorities && (await succeeds(writeTrustStore(authorities)))) {
    properties.push(`javax.net.ssl.trustStore=${TRUST_STORE}`, `javax.net.ssl.trustStorePassword=${PASSWORD}`);
  }
  return properties.map((property) => `-D${property}`).join(" ");
}

function writeTrustStore(authorities: string): Promise<string> {
  const form = ["-export", "-nokeys", "-jdktrust", "anyExtendedKeyUsage", "-passout", `pass:${PASSWORD}`];
  return run("openssl", ["pkcs12", ...form, "-in", authorities, "-out", TRUST_STORE]);
}
