import type { Actions } from "./actions.ts";

/** The visible Firefox. Nothing that drives it is loaded before its first use. */
export interface Browser {
  actions(): Promise<Actions>;
  /** For a person or a program. With no address, only brings Firefox forward. */
  open(address?: string): Promise<void>;
}

export function createBrowser(endpoint: () => Promise<string>, directory: () => string): Browser {
  let loaded: Promise<Actions> | undefined;
  const actions = () => (loaded ??= import("./actions.ts").then((code) => code.createActions(endpoint, directory)));
  return { actions, open: async (address) => (await actions()).show(address) };
}
