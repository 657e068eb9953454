import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { useWindowEvent } from "./use-window-event.ts";

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** Spread on a control, or around several, that need not be asked about: it is kept elsewhere, or is only a search. */
export const expendable = { "data-expendable": "" };

/** Tells the dialog around it of unsaved input that no field or switch shows. */
export function Unsaved({ when }: { when: boolean }): ReactNode {
  return when && <span hidden data-unsaved />;
}

// A select or a switch outside a form takes effect at once, or only chooses what is shown.
const FIELDS =
  "input:not([type=checkbox], [type=radio], [type=file], [type=search], [cmdk-input]), textarea, form select";
// Radix keeps a hidden checkbox in step with each switch.
const TOGGLES = "form [role=switch], form [type=checkbox]:not([aria-hidden])";

function controlAt<Control extends Element>(target: EventTarget, kinds: string): Control | null {
  return target instanceof Element && !target.closest("[data-expendable]") ? target.closest<Control>(kinds) : null;
}

/** A text that is empty again was saved or given up, but a select's empty choice is a choice. */
function differs(field: Field, before: string): boolean {
  return field.value !== before && (field instanceof HTMLSelectElement || field.value.trim() !== "");
}

/**
 * Watches what is entered within the element that is given `watch`, so that no form has to report it. While some is
 * unsaved, the browser asks before a reload, and its Back and Forward call `ask` instead of leaving.
 */
export function useUnsaved(ask: () => void): { watch: ComponentProps<"div">; isUnsaved(): boolean } {
  const root = useRef<HTMLDivElement>(null);
  const fields = useRef(new Map<Field, { before: string; edited: boolean }>()).current;
  const flipped = useRef(new Set<Element>()).current;
  const submitted = useRef(false);

  function isUnsaved(): boolean {
    const changed = [...fields].flatMap(([field, { before, edited }]) =>
      edited && differs(field, before) ? [field] : [],
    );
    // A control that is gone was saved or given up. React also passes on the events of an inner dialog.
    const isHere = (control: Element) => root.current?.contains(control);
    return [...changed, ...flipped].some(isHere) || Boolean(root.current?.querySelector("[data-unsaved]"));
  }

  // A form that was just sent may itself lead away, to a sign-in.
  useWindowEvent("beforeunload", (event) => !submitted.current && isUnsaved() && event.preventDefault());

  const onNavigate = useEffectEvent((event: NavigateEvent) => {
    if (event.navigationType !== "traverse" || !event.cancelable || !isUnsaved()) return;
    event.preventDefault();
    ask();
  });
  useEffect(() => {
    const listening = new AbortController();
    // Older browsers have no `navigation`, and no other way to stop Back.
    window.navigation?.addEventListener("navigate", (event) => onNavigate(event), { signal: listening.signal });
    return () => listening.abort();
  }, []);

  return {
    isUnsaved,
    watch: {
      ref: root,
      onFocus({ target }) {
        const field = controlAt<Field>(target, FIELDS);
        if (field && !fields.get(field)?.edited) fields.set(field, { before: field.value, edited: false });
      },
      onInput({ target }) {
        submitted.current = false;
        const field = controlAt<Field>(target, FIELDS);
        if (field) fields.set(field, { before: fields.get(field)?.before ?? "", edited: true });
      },
      onClickCapture({ target }) {
        const toggle = controlAt(target, TOGGLES);
        if (toggle && !flipped.delete(toggle)) flipped.add(toggle);
      },
      onSubmitCapture() {
        submitted.current = true;
      },
    },
  };
}
