/// <reference lib="dom" />
// biome-ignore-all lint/performance/useDomNodeTextContent: the agent should read what a person would see

/** Runs in the page, so it can use nothing from outside its own body. */
export function outlinePage(root: Element): { text: string; controls: string[] } {
  const MAX_CONTROLS = 100;

  const selectorOf = (element: Element): string => {
    const byId = element.id && `#${CSS.escape(element.id)}`;
    if (byId && document.querySelectorAll(byId).length === 1) return byId;
    const parent = element.parentElement;
    if (!parent || element === document.body) return element.localName;
    const alike = Array.from(parent.children).filter((sibling) => sibling.localName === element.localName);
    const place = alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : "";
    return `${selectorOf(parent)} > ${element.localName}${place}`;
  };

  const describe = (element: Element): string => {
    const field = element as Partial<HTMLInputElement>;
    const name =
      element.getAttribute("aria-label") ||
      field.labels?.[0]?.innerText ||
      field.innerText ||
      field.placeholder ||
      field.name ||
      "";
    const isToggle = field.type === "checkbox" || field.type === "radio";
    const state = isToggle
      ? `checked=${field.checked}`
      : field.value && field.type !== "password"
        ? `value=${JSON.stringify(field.value.slice(0, 80))}`
        : "";
    const kind = element.localName === "input" ? `input[${field.type}]` : element.localName;
    return `${selectorOf(element)}  ${kind} ${JSON.stringify(name.trim().slice(0, 80))} ${state}`.trimEnd();
  };

  const candidates = root.querySelectorAll(
    "a[href], button, input, select, textarea, summary, [role=button], [contenteditable]",
  );
  return {
    text: (root as Partial<HTMLElement>).innerText ?? root.textContent ?? "",
    controls: Array.from(candidates)
      .filter((element) => element.getClientRects().length > 0)
      .slice(0, MAX_CONTROLS)
      .map(describe),
  };
}
