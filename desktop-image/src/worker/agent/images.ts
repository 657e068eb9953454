import { readFile, stat } from "node:fs/promises";
import { ignore } from "../../shared/failures.ts";

export interface Image {
  mimeType: string;
  /** Base64. */
  data: string;
}

/** As base64 this is 5 MB, which is the most that Anthropic takes. The agent can still open a larger file itself. */
const MAX_BYTES = 3_750_000;
/** Every later request to the model carries them again. */
const MAX_TOTAL_BYTES = 8_000_000;
const MAX_IMAGES = 10;

/** Known by their first bytes: a provider refuses an image whose stated type is wrong, and then every later request. */
const signatures: [string, RegExp][] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/webp", /^52494646.{8}57454250/],
];

/** The attachments that can be shown to the model. */
export async function readImages(paths: string[]): Promise<Image[]> {
  const images: Image[] = [];
  let room = MAX_TOTAL_BYTES;
  for (const path of paths) {
    const file = await stat(path).catch(ignore);
    if (!file?.isFile() || file.size > Math.min(MAX_BYTES, room)) continue;
    const bytes = await readFile(path).catch(ignore);
    const [mimeType] = signatures.find(([, signature]) => bytes && signature.test(bytes.toString("hex", 0, 12))) ?? [];
    if (!bytes || !mimeType) continue;
    room -= bytes.length;
    if (images.push({ mimeType, data: bytes.toString("base64") }) === MAX_IMAGES) break;
  }
  return images;
}
