import { type RefObject, useEffect } from "react";
import { takesKeys } from "../../ui/use-shortcuts.ts";

/** Space and `?` are left to the panel and the page, since no message starts with either. */
function isTyping(event: KeyboardEvent): boolean {
  const { key } = event;
  const chord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  return chord ? key === "v" : /^[^\s?]$/u.test(key) || key === "Dead" || key === "Process";
}

/**
 * Gives a panel's field whatever is typed while that panel is the last thing that was used. The focus may be on any of
 * its buttons, or nowhere, as it is once a pressed button has gone or is disabled.
 */
export function useTyping(panel: RefObject<HTMLElement | null>, field: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    let lastUsed = false;
    function note({ target }: Event): void {
      lastUsed = target instanceof Node && panel.current?.contains(target) === true;
    }
    function redirect(event: KeyboardEvent): void {
      if (!lastUsed || event.defaultPrevented || takesKeys(event.target) || !isTyping(event)) return;
      // The browser then gives this very key to the field. With no field, it must still not be taken for a shortcut.
      event.stopPropagation();
      field.current?.focus();
    }
    document.addEventListener("pointerdown", note, { signal, capture: true });
    document.addEventListener("focusin", note, { signal, capture: true });
    // After the keys of what is in the panel, such as a diff's, and before the page's, which the window hears.
    document.addEventListener("keydown", redirect, { signal });
    return () => listening.abort();
  }, [panel, field]);
}
