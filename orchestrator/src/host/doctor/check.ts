import { messageOf } from "../../base/errors.ts";

export interface Check {
  name: string;
  ok: boolean;
  detail: string;
  remedy: string | null;
}

export function passing(name: string, detail: string): Check {
  return { name, ok: true, detail, remedy: null };
}

export function failing(name: string, detail: string, remedy: string): Check {
  return { name, ok: false, detail, remedy };
}

/** For an error whose message is a cause, then a remedy. */
export function explain(name: string, error: unknown, usualRemedy = ""): Check {
  const [cause = "", ...remedy] = messageOf(error).split(/(?<=\.) /);
  return failing(name, cause, remedy.join(" ") || usualRemedy);
}
