/// <reference lib="dom" />
import type { Kit } from "./kit.ts";

/** The text in reading order, with each control in its place. */
export function snapshot(kit: Kit, root: Element | null): string {
  const MAX_OPTIONS = 25;
  const MAX_LENGTH = 200_000;
  const quoted = (text: string) => JSON.stringify(text.slice(0, 200));

  function stateOf(element: Element): string[] {
    const field = element as Partial<HTMLInputElement>;
    const states = ["checked", "selected", "expanded", "pressed", "invalid", "disabled"].filter(
      (name) => element.getAttribute(`aria-${name}`) === "true",
    );
    if (element.matches(":disabled")) states.push("disabled");
    if (element.matches(":user-invalid")) states.push(`invalid=${quoted(field.validationMessage ?? "")}`);
    if (element.matches("details[open] > summary")) states.push("expanded");
    if (element.matches("a[href]")) states.push(`href=${quoted(element.getAttribute("href")?.slice(0, 80) ?? "")}`);
    if (element instanceof HTMLSelectElement) {
      const labels = Array.from(element.options, ({ label }) => label);
      const chosen = Array.from(element.selectedOptions, ({ label }) => label).join(", ");
      const more = labels.length > MAX_OPTIONS ? ` and ${labels.length - MAX_OPTIONS} more` : "";
      states.push(`value=${quoted(chosen)} options=${JSON.stringify(labels.slice(0, MAX_OPTIONS))}${more}`);
    } else if (field.type === "checkbox" || field.type === "radio")
      states.push(field.checked ? "checked" : "unchecked");
    else if (field.files?.length)
      states.push(`value=${quoted(Array.from(field.files, ({ name }) => name).join(", "))}`);
    else if (element.matches("input, textarea") && field.value && kit.roleOf(element) !== "button")
      states.push(field.type === "password" ? "filled" : `value=${quoted(field.value)}`);
    return states;
  }

  function write(element: Element): string {
    const { display, visibility, whiteSpaceCollapse } = getComputedStyle(element);
    if (display !== "contents" && !element.checkVisibility()) return "";
    if (element.matches("br")) return "\n";
    const isVisible = visibility === "visible";
    const role = isVisible ? kit.roleOf(element) : "";
    const textOf = ({ data }: Text) => (whiteSpaceCollapse === "collapse" ? data.replace(/\s+/g, " ") : data);
    const showsText = isVisible && !element.matches("details:not([open]), iframe, canvas, video, audio");
    const inside = () =>
      kit
        .childrenOf(element)
        .map((node) => (node instanceof Element ? write(node) : node instanceof Text && showsText ? textOf(node) : ""))
        .join("");

    let text: string;
    if (role) {
      // A card or a list that takes clicks holds more than its name tells.
      const holdsMore =
        !element.matches("select, textarea") &&
        (kit.nameOf(element).length > 100 ||
          (/^(clickable|\w+box)$/.test(role) && element.childElementCount > 0) ||
          element.querySelector("a[href], button, input, select") !== null);
      const control = [kit.describe(element), ...stateOf(element)].join(" ");
      text = holdsMore ? `\n${control.replace(/ ".*" (?=\[ref=)/, " ")}\n${inside()}\n` : ` <${control}> `;
    } else if (isVisible && element.matches("img:not([alt='']), canvas, video, iframe, [role=img]")) {
      const isBroken = element instanceof HTMLImageElement && element.complete && element.naturalWidth === 0;
      text = ` <${kit.describe(element)}${isBroken ? " broken" : ""}> `;
    } else text = inside();

    if (element.matches("h1, h2, h3, h4, h5, h6")) text = `${"#".repeat(Number(element.localName[1]))} ${text.trim()}`;
    if (element.matches("dialog, [role=dialog], [role=alertdialog], [role=alert], [role=menu]") && text.trim())
      text = `(${element.getAttribute("role") ?? "dialog"})\n${text}`;
    if (display === "table-cell") return `${text.replace(/\s*\n\s*/g, " ").trim()} | `;
    if (display === "list-item" && !role) text = `- ${text.trim()}`;
    return /^(inline|contents|ruby)/.test(display) ? text : `\n${text}\n`;
  }

  const top = root ?? document.documentElement;
  const lines = (top ? write(top) : "").split("\n").map((line) => line.replace(/ +/g, " ").replace(/ \| $/, "").trim());
  const text = lines.filter(Boolean).join("\n");
  return text.length > MAX_LENGTH ? text.slice(0, MAX_LENGTH / 2) + text.slice(-MAX_LENGTH / 2) : text;
}
