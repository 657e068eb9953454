import { type SQL, type SQLWrapper, sql } from "drizzle-orm";

/** Longer runs of digits are ordered as text. */
const DIGITS = 20;

/**
 * Bytes by which names sort as a person expects: without case or accents, and with each number padded to one width.
 * A database need not have ICU, whose collations would do this. `name` is UTF-8 bytes, and is its own key in a
 * database of another encoding, which cannot normalize text.
 */
export function naturalKey(name: SQLWrapper): SQL {
  const folded = sql`lower(normalize(convert_from(${name}, 'UTF8'), NFKD))`;
  const plain = sql`regexp_replace(${folded}, ${"[\\u0300-\\u036f]"}, '', 'g')`;
  const padded = sql`regexp_replace(${plain}, '[0-9]+', ${`${"0".repeat(DIGITS)}\\&`}, 'g')`;
  const key = sql`convert_to(regexp_replace(${padded}, ${`0+(?=[0-9]{${DIGITS}})`}, '', 'g'), 'UTF8')`;
  return sql`case when getdatabaseencoding() = 'UTF8' then ${key} else ${name} end`;
}
