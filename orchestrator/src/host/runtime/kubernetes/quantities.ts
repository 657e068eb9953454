const POWERS = "kMGT";
const QUANTITY = /^(\d+(?:\.\d+)?)(m|k|Ki|[MGT]i?)?$/;

/** The cores or bytes of a quantity such as `250m` or `1.5Gi`, and NaN for anything else. */
export function amountOf(quantity: string): number {
  const [, digits, unit = ""] = QUANTITY.exec(quantity) ?? [];
  if (unit === "m") return Number(digits) / 1000;
  const power = unit ? POWERS.indexOf(unit.charAt(0).replace("K", "k")) + 1 : 0;
  return Number(digits) * (unit.endsWith("i") ? 1024 : 1000) ** power;
}

export const lesser = (one: string, other: string): string => (amountOf(one) <= amountOf(other) ? one : other);
export const greater = (one: string, other: string): string => (amountOf(one) >= amountOf(other) ? one : other);
