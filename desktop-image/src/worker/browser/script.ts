/// <reference lib="dom" />
import { Script } from "node:vm";
import type { Page } from "puppeteer-core";
import { bounded } from "../../shared/plain-text.ts";

const MAX_RESULT = 10_000;

function parses(source: string): boolean {
  try {
    return Boolean(new Script(source));
  } catch {
    return false;
  }
}

/** Takes an expression, statements whose last gives the value, or a function's body. None leaves a variable behind. */
export function asExpression(script: string): string {
  const forms = [`(async () => (${script.replace(/;\s*$/, "")}\n))()`, `{${script}\n}`];
  return forms.find(parses) ?? `(async () => {${script}\n})()`;
}

/** Runs in the page. */
async function inWords(given: unknown): Promise<string> {
  const value = typeof given === "function" ? await given() : given;
  const plain = (_: string, part: unknown) => {
    if (part instanceof Element) return part.outerHTML;
    if (part instanceof Error || typeof part === "bigint") return `${part}`;
    return part instanceof Object && Symbol.iterator in part ? Array.from(part as Iterable<unknown>) : part;
  };
  return (JSON.stringify(value, plain) ?? "undefined").slice(0, 1_000_000);
}

export async function runScript(page: Page, script: string): Promise<string> {
  const value = await page.evaluateHandle(asExpression(script));
  return bounded(await value.evaluate(inWords), MAX_RESULT);
}
