/// <reference lib="dom" />

/** The field that an element is, labels, or alone holds. */
export function fieldOf(element: Element): Element {
  const FIELDS = "input:not([type=hidden]), textarea, select, [contenteditable]:not([contenteditable=false])";
  if (element.matches(FIELDS)) return element;
  const inside = (element.shadowRoot ?? element).querySelectorAll(FIELDS);
  return (
    element.closest("label")?.control ?? element.closest(FIELDS) ?? (inside.length === 1 ? inside[0] : null) ?? element
  );
}

export type Filling = { by: "keys" | "files" | "value" } | { problem: string };

/** Sets a field that takes no keys, such as a menu or a date. Of any other, says how it is filled. */
export function fill(element: Element, text: string): Filling {
  const FORMS: Record<string, string> = {
    date: "2030-12-31",
    time: "23:59",
    "datetime-local": "2030-12-31T23:59",
    color: "#ff8800",
    range: "a number within its range",
  };
  function changed(): Filling {
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    return { by: "value" };
  }

  if (element.matches(":disabled")) return { problem: "it is disabled" };
  const menu = element.closest("select");
  if (menu) {
    const options = Array.from(menu.options).filter((option) => !option.matches(":disabled"));
    const chosen =
      options.find((option) => option === element) ??
      options.find(({ label }) => label === text) ??
      options.find(({ value }) => value === text) ??
      options.find(({ label }) => label.toLowerCase().startsWith(text.toLowerCase()));
    if (!chosen)
      return { problem: `its options are ${JSON.stringify(options.slice(0, 50).map(({ label }) => label))}` };
    chosen.selected = true;
    element = menu;
    return changed();
  }
  if (element.matches("input[type=file]")) return { by: "files" };
  if (element instanceof HTMLInputElement && FORMS[element.type] && !element.readOnly) {
    // React watches the element's own property, and would take the change for one that it had made.
    const set = (value: string) => Reflect.set(HTMLInputElement.prototype, "value", value, element);
    const before = element.value;
    set(text);
    if (element.value.toLowerCase() === text.toLowerCase()) return changed();
    set(before);
    return { problem: `it takes a value such as ${FORMS[element.type]}` };
  }
  if (element.matches(":read-write")) return { by: "keys" };
  return {
    problem: element.matches("[readonly]") ? "it is read-only" : "it takes no text. Use browser_click or browser_press",
  };
}

/** Undefined for a password. */
export function contentOf(element: Element): string | undefined {
  if (element instanceof HTMLSelectElement) return Array.from(element.selectedOptions, ({ label }) => label).join(", ");
  if (element.matches("[type=password]")) return undefined;
  return ((element as Partial<HTMLInputElement>).value ?? element.textContent ?? "").slice(0, 200);
}

export interface PickerTrap {
  /** The input whose picker would have opened. */
  input: HTMLInputElement | null;
  remove(): void;
}

/** Keeps the desktop's file picker from opening, since it would block the page and only a person can work it. */
export function trapPicker(): PickerTrap {
  const { prototype } = HTMLInputElement;
  const { click, showPicker } = prototype;
  function onClick(event: Event): void {
    const [target] = event.composedPath();
    if (!(target instanceof HTMLInputElement) || target.type !== "file") return;
    event.preventDefault();
    trap.input = target;
  }
  // An input that is not in the document sends no event to the window.
  const instead = (original: () => void) =>
    function (this: HTMLInputElement) {
      if (this.type === "file") trap.input = this;
      else original.call(this);
    };
  const trap: PickerTrap = {
    input: null,
    remove() {
      removeEventListener("click", onClick, true);
      Object.assign(prototype, { click, showPicker });
    },
  };
  addEventListener("click", onClick, true);
  Object.assign(prototype, { click: instead(click), showPicker: instead(showPicker) });
  return trap;
}
