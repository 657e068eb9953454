const UNSTORABLE = /\0|\p{Surrogate}/gu;

/** Postgres holds neither a NUL nor half of a surrogate pair. Each becomes U+FFFD, so lengths stay the same. */
export function storable(text: string): string {
  return text.replace(UNSTORABLE, "\uFFFD");
}

/** For `JSON.parse`: makes every string of a document storable. */
export function storableStrings(_key: string, value: unknown): unknown {
  return typeof value === "string" ? storable(value) : value;
}
