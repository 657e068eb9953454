import { mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { connect, type Browser as Driver, type Page } from "puppeteer-core";
import { ignore } from "../../shared/failures.ts";
import { within } from "../../shared/waiting.ts";
import { bidiOf, type Events } from "./bidi.ts";
import { createNotes, type Notes } from "./notes.ts";
import { type Requests, watchRequests } from "./requests.ts";

/** One connection to Firefox, and what its pages have done since the agent last heard. */
export interface Session {
  driver: Driver;
  requests: Requests;
  /** Errors, failed requests, dialogs and downloads. They go with the answer to the next action. */
  news: Notes;
  console: Notes;
  downloads: { begun: number; underWay: Set<string> };
  /** Until this is called with nothing, dialogs get this answer: `accept`, `dismiss`, or a prompt's text. */
  answerDialogs(answer?: string): void;
  /** A link or a person may have opened another tab. */
  visiblePage(): Promise<Page>;
}

type Dialog = Events["browsingContext.userPromptOpened"];

const MAX_NEWS = 12;
const MAX_CONSOLE = 100;

export async function openSession(browserWSEndpoint: string): Promise<Session> {
  const driver = await connect({
    browserWSEndpoint,
    protocol: "webDriverBiDi",
    defaultViewport: null,
    networkEnabled: false,
    protocolTimeout: 60_000,
  });
  const bidi = bidiOf(driver);
  const news = createNotes(MAX_NEWS, "first");
  const errors = createNotes(MAX_NEWS, "first");
  const console = createNotes(MAX_CONSOLE, "last");
  const downloads = { begun: 0, underWay: new Set<string>() };
  const openDialogs = new Map<string, Dialog>();
  let answer: string | undefined;

  bidi.on("log.entryAdded", ({ type, level, text, stackTrace }) => {
    const [frame] = stackTrace?.callFrames.filter(({ url }) => url.includes("/")) ?? [];
    const place = frame && level === "error" ? ` (${frame.url.slice(0, 200)}:${frame.lineNumber + 1})` : "";
    const line = `${type === "console" ? "Console" : "Uncaught"} ${level}: ${text}${place}`;
    console.add(line);
    if (level === "error") errors.add(line);
  });
  const requests = watchRequests(bidi, (line) => {
    console.add(line);
    (line.startsWith("Held") ? news : errors).add(line);
  });

  function close({ context, type, message, defaultValue }: Dialog, given: string): void {
    // A model that words its refusal otherwise must not confirm a deletion.
    const accept = !(type === "prompt" ? /^dismiss$/i : /^(dismiss|cancel|no|false)$/i).test(given);
    const userText = type === "prompt" ? (given === "accept" ? defaultValue : given) : undefined;
    news.add(`The page showed a dialog (${type}), which was ${accept ? "accepted" : "dismissed"}: ${message}`);
    bidi.send("browsingContext.handleUserPrompt", { context, accept, userText }).catch(ignore);
  }
  // A dialog that appears between actions is for a person, until the agent needs the page again.
  bidi.on("browsingContext.userPromptOpened", (dialog) => {
    if (answer === undefined) openDialogs.set(dialog.context, dialog);
    else close(dialog, answer);
  });
  bidi.on("browsingContext.userPromptClosed", ({ context }) => openDialogs.delete(context));

  bidi.on("browsingContext.downloadWillBegin", ({ url }) => {
    downloads.begun++;
    downloads.underWay.add(url);
  });
  bidi.on("browsingContext.downloadEnd", ({ url, filepath }) => {
    downloads.underWay.delete(url);
    news.add(filepath ? `Downloaded to ${filepath}` : `The download of ${url.slice(0, 300)} failed.`);
  });

  const destinationFolder = join(homedir(), "Downloads");
  await mkdir(destinationFolder, { recursive: true });
  await bidi.send("browser.setDownloadBehavior", { downloadBehavior: { type: "allowed", destinationFolder } });
  await bidi.send("session.subscribe", {
    events: ["network.beforeRequestSent", "network.responseStarted", "network.fetchError"],
  });

  return {
    driver,
    requests,
    // A flood of errors must not crowd out a dialog or a download.
    news: { add: news.add, take: () => [...news.take(), ...errors.take()] },
    console,
    downloads,
    answerDialogs(given) {
      answer = given;
      if (given === undefined) return;
      for (const dialog of openDialogs.values()) close(dialog, "dismiss");
      openDialogs.clear();
    },
    async visiblePage() {
      const pages = await driver.pages();
      if (pages.length < 2) return pages[0] ?? driver.newPage();
      const shown = await Promise.all(
        pages.map((page) => within(page.evaluate("!document.hidden").catch(ignore), { ms: 2000 })),
      );
      return pages[shown.lastIndexOf(true)] ?? pages.at(-1) ?? driver.newPage();
    },
  };
}
