import type { YamlRemark } from "@deskhand/protocol";
import { UserError } from "../../../base/errors.ts";

const NAMED_IN_MESSAGE = 3;

export function describeRemark({ line, key, message }: YamlRemark): string {
  const place = [line !== null && `line ${line}`, key].filter(Boolean).join(", ");
  return place ? `${place}: ${message}` : message;
}

export function byLine(remarks: YamlRemark[]): YamlRemark[] {
  return remarks.toSorted((one, other) => (one.line ?? 0) - (other.line ?? 0));
}

export function invalidYaml(errors: YamlRemark[]): UserError {
  const details = byLine(errors);
  const named = details.slice(0, NAMED_IN_MESSAGE).map(describeRemark).join(" ");
  const more = details.length > NAMED_IN_MESSAGE ? ` And ${details.length - NAMED_IN_MESSAGE} more.` : "";
  return new UserError("invalid_yaml", `Nothing was applied: ${named}${more}`, { details });
}
