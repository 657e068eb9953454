import type { Browser as Driver, Frame, Page } from "puppeteer-core";

interface Exchange {
  request: { request: string; url: string; method: string };
  /** Set when the request is for a document. */
  navigation: string | null;
}

/** The parts of WebDriver BiDi's events that are read. */
export interface Events {
  "log.entryAdded": {
    type: string;
    level: string;
    text: string | null;
    stackTrace?: { callFrames: { url: string; lineNumber: number }[] };
  };
  "network.beforeRequestSent": Exchange;
  "network.responseStarted": Exchange & { response: { status: number } };
  "network.fetchError": Exchange & { errorText: string };
  "browsingContext.userPromptOpened": { context: string; type: string; message: string; defaultValue?: string };
  "browsingContext.userPromptClosed": { context: string };
  "browsingContext.downloadWillBegin": { url: string };
  "browsingContext.downloadEnd": { status: string; url: string; filepath?: string | null };
}

export interface Bidi {
  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): void;
  send(method: string, params: object): Promise<unknown>;
}

/** Puppeteer passes on no downloads, and tells of a new tab only after its first errors, so its connection is used. */
export const bidiOf = (driver: Driver): Bidi => (driver as Driver & { connection: Bidi }).connection;

export const contextOf = (page: Page): string => (page.mainFrame() as Frame & { _id: string })._id;
