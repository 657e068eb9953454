import { hash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { RUNTIME } from "../shared/places.ts";

const TRUST_STORE = `${RUNTIME}/authorities.jks`;

/** A JVM reads neither the proxy variables nor a PEM file. The file `authorities` replaces those that it came with. */
export async function javaOptions(authorities: string | null): Promise<string> {
  const proxy = URL.parse(process.env.HTTP_PROXY ?? "");
  const properties = ["http", "https"].flatMap((scheme) =>
    proxy ? [`${scheme}.proxyHost=${proxy.hostname}`, `${scheme}.proxyPort=${proxy.port}`] : [],
  );
  // Since 3.9, Maven ignores those unless it is told not to.
  properties.push("aether.connector.http.useSystemProperties=true");
  if (authorities) {
    await writeFile(TRUST_STORE, trustStoreOf(await readFile(authorities, "utf8")));
    properties.push(`javax.net.ssl.trustStore=${TRUST_STORE}`);
  }
  return properties.map((property) => `-D${property}`).join(" ");
}

/**
 * A JKS file is little more than a list of the certificates. It takes a millisecond to write, where `openssl pkcs12`
 * would add a process to every start, and Java 8 reads it too.
 */
function trustStoreOf(pem: string): Buffer {
  const number = (value: number, bytes: number) => Buffer.from(value.toString(16).padStart(2 * bytes, "0"), "hex");
  const text = (value: string) => [number(value.length, 2), Buffer.from(value)];
  const entries = Array.from(pem.matchAll(/-----BEGIN CERTIFICATE-----([^-]+)/g), ([, base64 = ""], index) => {
    const der = Buffer.from(base64, "base64");
    const [trusted, date] = [number(2, 4), number(0, 8)];
    return [trusted, ...text(String(index)), date, ...text("X.509"), number(der.length, 4), der];
  });
  const [magic, version] = [number(0xfeedfeed, 4), number(2, 4)];
  const store = Buffer.concat([magic, version, number(entries.length, 4), ...entries.flat()]);
  // The format's checksum, under Java's usual password.
  const salt = [Buffer.from("changeit", "utf16le").swap16(), Buffer.from("Mighty Aphrodite")];
  return Buffer.concat([store, hash("sha1", Buffer.concat([...salt, store]), "buffer")]);
}
