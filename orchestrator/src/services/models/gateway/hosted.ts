import type { ModelFormat } from "@deskhand/protocol";
import { at, isObject, listOf, plainKey, walk } from "../wire/json.ts";

/** The kinds of tool that the agent runs itself, or that only search its own tools. Any other counts as hosted. */
const OWN_TOOLS: Record<ModelFormat, RegExp> = {
  anthropic:
    /^(custom|(bash|text_editor|memory|wait|computer|(computer|browser)_toolset|tool_search_tool_(regex|bm25))(_\d{8})?)$/,
  "openai-chat": /^(function|custom)$/,
  "openai-responses":
    /^(function|custom|namespace|apply_patch|local_shell|shell|computer|computer_use_preview|tool_search)$/,
  gemini: /^(functiondeclarations|computeruse)$/,
};

/** Options that switch hosted tools on, and things stored with the provider that may bring their own. */
const OPTIONS = /search|mcp|plugin|connector|compound|datasource|grounding|^(container|prompt|cachedcontent|google)$/;
/** Proxies such as LiteLLM take Gemini's tools in the other formats too, where they have a key and no type. */
const KEYED_TOOLS = /search|urlcontext|codeexecution|maps|retrieval|mcpservers/;
const WRAPPERS = new Set(["generatecontentrequest", "extrabody"]);
const MEDIA = /^(image|video|audio|file|document)ur[li]$/;
/** The agent's own data, in which any key may appear: schemas, and a tool's arguments and results. */
const FREE = new Set(["args", "response", "schema", "jsonschema", "metadata", "clientmetadata", "generationconfig"]);

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));
const named = (name: unknown) => JSON.stringify(typeof name === "string" ? name.slice(0, 60) : "unknown");
const fieldsOf = (value: unknown, key: string) =>
  Object.entries(isObject(value) ? value : {}).flatMap(([name, inner]) => (plainKey(name) === key ? [inner] : []));

/** What in a request would have the provider reach the network for the agent, in words; or undefined. */
export function findHosted(format: ModelFormat, body: Record<string, unknown>): string | undefined {
  let found: string | undefined;
  const requests = new Set<unknown>([body]);
  walk(body, (value, spelt, owner) => {
    if (found) return false;
    const key = plainKey(spelt);
    if (requests.has(owner)) {
      if (WRAPPERS.has(key)) requests.add(value);
      else if (OPTIONS.test(key) && isSet(value)) found = `the option ${named(spelt)}`;
    }
    // Tools can also be added in the middle of a conversation.
    if (key === "tools" || key === "definition") {
      found ??= hostedTool(format, value);
      return false;
    }
    if (isFetched(key, value)) found ??= "a file that the provider would fetch from an address";
    const isArguments = key === "input" && /tool_use$/.test(typeOf(owner));
    return !(FREE.has(key) || isArguments || key === "arguments" || key === "functions");
  });
  return found;
}

function typeOf(value: unknown): string {
  const type = at(value, "type");
  return typeof type === "string" ? type : "";
}

function hostedTool(format: ModelFormat, tool: unknown): string | undefined {
  if (!isObject(tool)) return tool === null ? undefined : `the tool ${named(tool)}`;
  const inner = fieldsOf(tool, "tools").flatMap(listOf);
  const kinds =
    format === "gemini"
      ? Object.keys(tool).filter((key) => tool[key] !== null)
      : [tool, ...inner].flatMap((each) => fieldsOf(each, "type")).filter((type) => type !== null);
  for (const kind of kinds) {
    const own = typeof kind === "string" && OWN_TOOLS[format].test(format === "gemini" ? plainKey(kind) : kind);
    if (!own) return `the tool ${named(kind)}`;
  }
  const keyed = Object.keys(tool).find((key) => tool[key] !== null && KEYED_TOOLS.test(plainKey(key)));
  if (keyed) return `the tool ${named(keyed)}`;
  const remote = fieldsOf(tool, "environment").some((place) => isObject(place) && typeOf(place) !== "local");
  return remote ? "a shell on the provider's machines" : undefined;
}

function isFetched(key: string, value: unknown): boolean {
  const isAddress = (text: unknown) => typeof text === "string" && text !== "" && !text.startsWith("data:");
  if (MEDIA.test(key)) return isAddress(value) || fieldsOf(value, "url").some(isAddress);
  if (key === "source") return fieldsOf(value, "url").some(isAddress);
  // Base64 has no colon.
  return key === "filedata" && isAddress(value) && String(value).includes(":");
}
