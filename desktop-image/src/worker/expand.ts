const REFERENCE = /(\\?)\$(?:([A-Za-z]\w*)|\{([A-Za-z]\w*)\})/g;

/**
 * Fills in `$NAME` and `${NAME}` in the value of the variable `own`, where it adds to that variable or builds a path.
 * Other text stays as it is, since a password or a message may hold a dollar sign. A backslash keeps any reference.
 */
export function expand(own: string, value: string, environment: NodeJS.ProcessEnv): string {
  return value.replace(REFERENCE, (whole, escaped: string, bare: string | undefined, braced: string, at: number) => {
    const name = bare ?? braced;
    const found = Object.hasOwn(environment, name) ? environment[name] : undefined;
    const isPath = own.endsWith("PATH") || value[at + whole.length] === "/";
    if (name !== own && (found === undefined || !isPath)) return whole;
    return escaped ? whole.slice(1) : (found ?? "");
  });
}
