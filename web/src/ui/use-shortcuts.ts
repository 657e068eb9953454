import { useRef } from "react";
import { useWindowEvent } from "./use-window-event.ts";

const SEQUENCE_MS = 1500;

/** Whether it is in a field, a dialog or a menu, which have their own use for what is typed. */
export function takesKeys(target: EventTarget | null): boolean {
  const takers = "input, textarea, select, [contenteditable], [role=dialog], [role=menu]";
  return target instanceof Element && target.closest(takers) !== null;
}

/** Binds a key ("m"), a sequence ("g h") or a chord ("mod+k"). Only chords work while a field or dialog has focus. */
export function useShortcuts(bindings: Record<string, (() => void) | undefined>): void {
  const last = useRef<KeyboardEvent>(null);
  useWindowEvent("keydown", (event) => {
    const previous = last.current && event.timeStamp - last.current.timeStamp < SEQUENCE_MS ? last.current.key : "";
    last.current = event;
    const chord = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
    if (event.defaultPrevented || event.isComposing || (!chord && takesKeys(event.target))) return;
    const action = chord ? bindings[`mod+${event.key}`] : (bindings[`${previous} ${event.key}`] ?? bindings[event.key]);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

export function modifierKey(): string {
  return /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";
}
