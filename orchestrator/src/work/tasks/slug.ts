import anyAscii from "any-ascii";

const MAX_SLUG = 25;

/** Accents, and what has no shape of its own. */
const UNSEEN = /[\p{Script=Inherited}\p{Default_Ignorable_Code_Point}]/u;
/** What reads well in plain letters. Japanese would be read as Chinese, and Arabic would be bare consonants. */
const SPELT = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{Nd}\p{Regional_Indicator}]/u;

function spell(character: string): string {
  if (UNSEEN.test(character)) return "";
  if (SPELT.test(character)) return anyAscii(character).replace(/[^a-z\d]/gi, "");
  if (/\p{Extended_Pictographic}/u.test(character)) return `-${anyAscii(character).replace(/[^a-z\d]/gi, "-")}-`;
  return /[\p{L}\p{M}]/u.test(character) ? character : "-";
}

/** A title as part of a name: Latin, Cyrillic, Greek and emoji in plain letters, and other scripts as they are. */
export function slugOf(title: string): string {
  const spelt = Array.from(title.normalize("NFKC"), spell).join("").toLowerCase();
  const letters = [...spelt.replace(/-+/g, "-").replace(/^-|-$/g, "")];
  const wordEnd = letters.length > MAX_SLUG ? letters.lastIndexOf("-", MAX_SLUG) : 0;
  const slug = letters.slice(0, wordEnd > 10 ? wordEnd : MAX_SLUG).join("");
  return slug.replace(/-$/, "").normalize("NFC") || "task";
}
