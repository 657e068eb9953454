/** More than the longest of Deskhand's cookies, with its name. */
const REMEMBERED = 256;

/**
 * A browser sends a host's cookies to each of its ports, and so Deskhand's to a port that is forwarded beside it.
 * The returned function overwrites their values in one connection's bytes, however those are split, and changes no length.
 */
export function createCookieMask(cookiePrefix: string): (bytes: Buffer) => Buffer {
  const cookie = new RegExp(`(${cookiePrefix}[a-z_]{0,10}=)[\\w.-]{1,128}`, "g");
  let before = "";
  return (bytes) => {
    const text = before + bytes.toString("latin1");
    for (const { index, 0: whole, 1: name = "" } of text.matchAll(cookie)) {
      const [start, end] = [index + name.length - before.length, index + whole.length - before.length];
      if (end > 0) bytes.fill("x", Math.max(start, 0), end);
    }
    before = text.slice(-REMEMBERED);
    return bytes;
  };
}
