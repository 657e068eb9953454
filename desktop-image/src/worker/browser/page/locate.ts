/// <reference lib="dom" />
import type { Kit } from "./kit.ts";

export interface Wanted {
  selector: string;
  /** A file input is often hidden behind a button. */
  orFileInput?: boolean;
}

/** The visible elements that match best, in the order of the page. */
export function locate(kit: Kit, { selector, orFileInput }: Wanted): Element[] {
  const reference = /^\[?ref=(\w+)\]?$/.exec(selector.trim())?.[1];
  if (reference) return [kit.withReference(reference) ?? []].flat().filter(kit.isShown);
  const all = document.documentElement ? kit.elementsIn(document.documentElement) : [];

  if (!selector.startsWith("text=")) {
    const matches = all.filter((element) => element.matches(selector));
    const shown = matches.filter(kit.isShown);
    return shown.length > 0 || !orFileInput ? shown : matches.filter((each) => each.matches("input[type=file]"));
  }

  const tidy = (text: string | null) => (text ?? "").replace(/\s+/g, " ").trim().toLowerCase();
  const typed = tidy(selector.slice("text=".length));
  const words = typed.replace(/^(["'])(.+)\1$/, "$2");
  const textOf = (element: Element) =>
    // biome-ignore lint/performance/useDomNodeTextContent: hidden text must not match
    tidy((element as Partial<HTMLElement>).innerText ?? element.textContent);
  const namesOf = (element: Element) => [textOf(element), kit.roleOf(element) ? tidy(kit.nameOf(element)) : ""];
  const matches = all.filter(
    (element) => kit.isShown(element) && namesOf(element).some((name) => name.includes(words)),
  );
  const innermost = matches.filter((element, index) => !element.contains(matches[index + 1] ?? null));

  const around = (element: Element | null): Element[] => (element ? [element, ...around(element.parentElement)] : []);
  const isOpen = (menu: Element | null) =>
    menu?.localName === "select" && menu === (menu.getRootNode() as Document).activeElement;
  const floats = (element: Element) =>
    isOpen(element) ||
    element.matches(":popover-open, dialog, [role=menu], [role=listbox], [role=dialog]") ||
    /absolute|fixed/.test(getComputedStyle(element).position);
  // Each trait outweighs all that follow it.
  const ranked = innermost.map((element) => {
    const control = around(element).find((each) => /^(?!clickable)./.test(kit.roleOf(each)));
    const traits = [
      namesOf(element).some((name) => name === words || name === typed),
      element.matches("option") ? isOpen(element.closest("select")) : !kit.coverOf(element),
      around(element).some(kit.roleOf),
      around(element).some(floats),
      !element.matches("label"),
    ];
    const target = control && textOf(control) === textOf(element) ? control : element;
    return { target, rank: traits.reduce((rank, trait) => 2 * rank + Number(trait), 0) };
  });
  const best = ranked.reduce((most, { rank }) => Math.max(most, rank), 0);
  return ranked.filter(({ rank }) => rank === best).map(({ target }) => target);
}

/** Brings the element into view, and says why a pointer could not use it, if so. */
export function obstacleTo(kit: Kit, element: Element, evenDisabled: boolean): string {
  const drawn = element.closest("select") ?? element;
  if (!evenDisabled && element.closest(":disabled:not(fieldset), [aria-disabled=true]")) return "it is disabled";
  drawn.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  // A header that sticks may be over it there.
  if (kit.coverOf(drawn)) drawn.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const cover = kit.coverOf(drawn);
  return cover ? `it is covered by ${kit.describe(cover)}` : "";
}
