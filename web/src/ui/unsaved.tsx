import { type ComponentProps, type ReactNode, useRef } from "react";
import { useWindowEvent } from "./use-window-event.ts";

type TextField = HTMLInputElement | HTMLTextAreaElement;

/** Spread on a field, or around several, whose text need not be asked about: it is kept elsewhere, or is only a search. */
export const expendable = { "data-expendable": "" };

/** Tells the dialog around it of unsaved input that is not in a text field. */
export function Unsaved({ when }: { when: boolean }): ReactNode {
  return when && <span hidden data-unsaved />;
}

function holdsText(target: EventTarget): target is TextField {
  const field = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  const others = "[type=checkbox], [type=radio], [type=file], [type=search], [cmdk-input], [data-expendable]";
  return field && target.closest(others) === null;
}

/** Watches what is entered within the element that is given `watch`, so that no form has to report it. */
export function useUnsaved(): { watch: ComponentProps<"div">; isUnsaved(): boolean } {
  const root = useRef<HTMLDivElement>(null);
  const fields = useRef(new Map<TextField, { before: string; typedIn: boolean }>()).current;
  const submitted = useRef(false);

  function isUnsaved(): boolean {
    // A field that is gone or empty again was saved or given up. React also passes on the events of an inner dialog.
    const edited = [...fields].some(
      ([field, { before, typedIn }]) =>
        typedIn && root.current?.contains(field) && field.value.trim() !== "" && field.value !== before,
    );
    return edited || Boolean(root.current?.querySelector("[data-unsaved]"));
  }

  // A form that was just sent may itself lead away, to a sign-in.
  useWindowEvent("beforeunload", (event) => !submitted.current && isUnsaved() && event.preventDefault());

  return {
    isUnsaved,
    watch: {
      ref: root,
      onFocus({ target }) {
        if (holdsText(target) && !fields.get(target)?.typedIn)
          fields.set(target, { before: target.value, typedIn: false });
      },
      onInput({ target }) {
        submitted.current = false;
        if (holdsText(target)) fields.set(target, { before: fields.get(target)?.before ?? "", typedIn: true });
      },
      onSubmitCapture() {
        submitted.current = true;
      },
    },
  };
}
