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
