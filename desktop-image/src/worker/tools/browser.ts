import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { reasonOf } from "../../shared/failures.ts";
import type { Actions } from "../browser/actions.ts";
import type { Browser } from "../browser/browser.ts";
import type { Picture } from "../browser/picture.ts";
import type { FileStore } from "../files/store.ts";
import { patiently, type Request, say } from "./results.ts";

// Every word here is sent with each request to the model, whose window may be small.
const selector = z.string().min(1);
const flag = z.boolean().optional();
const dialog = z.string().optional().describe("Answer to a dialog: accept (default), dismiss, or a prompt's text");
const side = z.int().min(200).max(2000).optional();
const tab = z.number().optional();

/** Puts the picture in the thread. Gives what to tell the agent if it could not. */
function keep(store: FileStore, { bytes, type, title }: Picture): Promise<string> {
  const time = new Date()
    .toISOString()
    .replace(/[-:]|Z/g, "")
    .replace(/[T.]/g, "-");
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const name = [time, ...words]
    .join("-")
    .slice(0, 60)
    .replace(/\p{Cs}/gu, "");
  return store.ask("screenshot", { name: `${name}.${type}` }, { size: bytes.length, bytes: [bytes] }).then(
    () => "",
    (error) => `\nThe person cannot see it, since it was not stored. ${reasonOf(error)}`,
  );
}

export function addBrowserTools(
  server: McpServer,
  browser: Browser,
  store: FileStore,
  turnEnd: () => AbortSignal,
): void {
  function add<Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    shape: Shape,
    run: (actions: Actions, input: z.output<z.ZodObject<Shape>>, request: Request) => Promise<string>,
  ): void {
    const inputSchema: z.ZodRawShape = shape;
    server.registerTool(`browser_${name}`, { description, inputSchema }, (input, request) =>
      say(
        browser.actions().then((actions) => run(actions, input as z.output<z.ZodObject<Shape>>, request)),
        request,
      ),
    );
  }

  add(
    "open",
    "Open an address or a local file in the desktop's Firefox, which the person can see. Or give back, forward or reload.",
    { url: z.string().min(1), new_tab: flag },
    (actions, { url, new_tab }) => actions.open(url, new_tab),
  );
  add(
    "read",
    "Read the page, or one element, with a ref for each control. In all browser tools a selector is ref=REF, text=WORDS or CSS.",
    { selector: selector.optional() },
    (actions, asked) => actions.read(asked.selector),
  );
  add(
    "click",
    "Click or hover over an element.",
    { selector, action: z.enum(["click", "double", "right", "hover"]).optional(), dialog },
    (actions, asked) => actions.point(asked.selector, asked.action ?? "click", asked.dialog),
  );
  add(
    "type",
    "Replace what a field holds, or choose a select's option.",
    { selector, text: z.string(), submit: flag.describe("Then press Enter") },
    (actions, asked) => actions.type(asked.selector, asked.text, asked.submit),
  );
  add("press", "Press keys, such as: Tab Control+a Escape", { keys: z.string().min(1), dialog }, (actions, asked) =>
    actions.press(asked.keys, asked.dialog),
  );
  add(
    "upload",
    "Give files to a file input, or to the button that asks for them.",
    { selector, paths: z.array(z.string()).min(1) },
    (actions, asked) => actions.upload(asked.selector, asked.paths),
  );
  add(
    "wait",
    "Wait until an element is shown, or gone.",
    { selector, gone: flag, seconds: z.number().min(0).max(300).default(30) },
    (actions, asked, { signal }) =>
      actions.wait(asked.selector, asked.gone ?? false, asked.seconds, AbortSignal.any([signal, turnEnd()])),
  );
  add("script", "Run JavaScript in the page, and get its value.", { script: z.string().min(1) }, (actions, asked) =>
    actions.script(asked.script),
  );
  add("console", "Read new console messages and failed requests.", {}, (actions) => actions.console());
  add(
    "resize",
    "Set this tab's viewport. With no size, reset it.",
    { width: side, height: side },
    (actions, { width, height }) =>
      actions.resize(width || height ? { width: width ?? 1280, height: height ?? 800 } : undefined),
  );
  add("tabs", "List the tabs, or show or close one by number.", { show: tab, close: tab }, (actions, asked) =>
    actions.tabs(asked),
  );

  async function screenshot(asked: { selector?: string; full_page?: boolean }): Promise<CallToolResult> {
    const actions = await browser.actions();
    const picture = await actions.screenshot({ selector: asked.selector, wholePage: asked.full_page });
    return {
      content: [
        { type: "text", text: picture.text + (await keep(store, picture)) },
        { type: "image", mimeType: `image/${picture.type}`, data: picture.bytes.toString("base64") },
      ],
    };
  }
  server.registerTool(
    "browser_screenshot",
    {
      description: "See the page or one element as a picture. The person sees it too.",
      inputSchema: { selector: selector.optional(), full_page: flag },
    },
    (asked, request) => patiently(screenshot(asked), request),
  );
}
