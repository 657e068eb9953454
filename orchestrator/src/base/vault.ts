import {
  createCipheriv,
  createDecipheriv,
  createHash,
  createHmac,
  hkdfSync,
  randomBytes,
  timingSafeEqual,
} from "node:crypto";
import { UserError } from "./errors.ts";

/** Everything that is done with the installation's encryption key. */
export interface Vault {
  seal(secret: string): string;
  open(sealed: string): string;
  sign(text: string): string;
}

export function createVault(key: Buffer): Vault {
  const derive = (purpose: string) => Buffer.from(hkdfSync("sha256", key, "", purpose, 32));
  const sealingKey = derive("seal");
  const signingKey = derive("sign");
  return {
    seal(secret) {
      const nonce = randomBytes(12);
      const cipher = createCipheriv("aes-256-gcm", sealingKey, nonce);
      const body = Buffer.concat([cipher.update(secret, "utf8"), cipher.final()]);
      return `v1.${Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64url")}`;
    },
    open(sealed) {
      const bytes = Buffer.from(sealed.slice("v1.".length), "base64url");
      try {
        const decipher = createDecipheriv("aes-256-gcm", sealingKey, bytes.subarray(0, 12), { authTagLength: 16 });
        decipher.setAuthTag(bytes.subarray(12, 28));
        return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString("utf8");
      } catch {
        throw new UserError(
          "wrong_encryption_key",
          "A stored secret cannot be read with this data folder's encryption key. Restore that key, or enter the secret again.",
        );
      }
    },
    sign: (text) => createHmac("sha256", signingKey).update(text).digest("base64url"),
  };
}

export function isSameSecret(given: string, expected: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}
