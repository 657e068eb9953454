import { useEffect, useEffectEvent } from "react";

const SEQUENCE_MS = 1500;

function isBusy(target: EventTarget | null): boolean {
  const takesKeys = "input, textarea, select, [contenteditable], [role=dialog], [role=menu]";
  return target instanceof Element && target.closest(takesKeys) !== null;
}

/** Binds a key ("m"), a sequence ("g h") or a chord ("mod+k"). Only chords work while a field or dialog has focus. */
export function useShortcuts(bindings: Record<string, (() => void) | undefined>): void {
  const run = useEffectEvent((event: KeyboardEvent, previous: string) => {
    const chord = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    if (event.defaultPrevented || event.isComposing || (!chord && isBusy(event.target))) return;
    const action = chord ? bindings[`mod+${event.key}`] : (bindings[`${previous} ${event.key}`] ?? bindings[event.key]);
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    let last: KeyboardEvent | undefined;
    function listener(event: KeyboardEvent): void {
      run(event, last && event.timeStamp - last.timeStamp < SEQUENCE_MS ? last.key : "");
      last = event;
    }
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

export function modifierKey(): string {
  return /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";
}
