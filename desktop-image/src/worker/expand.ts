const REFERENCE = /(\\?)\$(?:([A-Za-z]\w*)|\{([A-Za-z]\w*)\})/g;

/**
 * Fills in `$NAME` and `${NAME}` in the value of the variable `own`. A name that is not set stays as it is, so that a
 * password may hold a dollar sign, unless it is the variable's own. A backslash before one that is set keeps it too.
 */
export function expand(own: string, value: string, environment: NodeJS.ProcessEnv): string {
  return value.replace(REFERENCE, (whole, escaped: string, bare?: string, braced?: string) => {
    const name = bare ?? braced ?? "";
    const found = Object.hasOwn(environment, name) ? environment[name] : undefined;
    if (found === undefined && name !== own) return whole;
    return escaped ? whole.slice(1) : (found ?? "");
  });
}
