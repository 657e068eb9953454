import type RFB from "@novnc/novnc";
import { modifierKey, takesKeys } from "../../ui/use-shortcuts.ts";
import { ALT, CONTROL, commandOf, keysymsOf, type Modifiers, modifiersOf, SHIFT } from "./keys.ts";

interface Handlers {
  /** Called before the keys that paste are sent. */
  onPaste(text: string): void;
  onEscape(): void;
}

const IME_KEY_CODE = 229;

/** Text that is selected on the page, as in the thread, can still be copied. */
function copiesFromPage({ key, ctrlKey, metaKey }: KeyboardEvent): boolean {
  return (ctrlKey || metaKey) && ["Control", "Meta", "c"].includes(key) && getSelection()?.isCollapsed === false;
}

/**
 * Sends what is typed in a text field to the desktop, until the returned function is called. noVNC's own keyboard
 * listens on a canvas, where no input method, dead key or paste works. In a field the browser does all of those.
 */
export function joinInput(field: HTMLTextAreaElement, viewer: RFB, { onPaste, onEscape }: Handlers): () => void {
  const mac = modifierKey() === "⌘";
  const listening = new AbortController();
  const { signal } = listening;
  let held: number[] = [];
  let pasteKey: number | null = null;

  function hold(wanted: number[]): void {
    for (const keysym of [SHIFT, CONTROL, ALT])
      if (held.includes(keysym) !== wanted.includes(keysym)) viewer.sendKey(keysym, null, wanted.includes(keysym));
    held = wanted;
  }
  const follow = (event: Modifiers) => hold(modifiersOf(event, mac));

  function sendPasteKey(): void {
    if (pasteKey !== null) viewer.sendKey(pasteKey, null);
    pasteKey = null;
  }

  function keyDown(event: KeyboardEvent): void {
    // The page's own shortcuts are the desktop's now.
    event.stopPropagation();
    if (event.isComposing || event.keyCode === IME_KEY_CODE) return;
    sendPasteKey();
    follow(event);
    // A plain letter need not go through the field, which would have the page laid out and painted first.
    const isPlain = /^[ -~]$/.test(event.key) && !(event.ctrlKey || event.altKey || event.metaKey || event.shiftKey);
    const keysym = isPlain ? event.key.charCodeAt(0) : commandOf(event, mac);
    if (keysym === null) return;
    const chordPastes = /v/i.test(String.fromCharCode(keysym)) && (mac ? event.metaKey : event.ctrlKey);
    if (chordPastes || (event.key === "Insert" && event.shiftKey)) {
      // The browser hands over its clipboard only in the paste event that follows.
      pasteKey = keysym;
      return;
    }
    event.preventDefault();
    if (event.key === "Escape" && event.shiftKey) onEscape();
    else viewer.sendKey(keysym, null);
  }

  function keyUp(event: KeyboardEvent): void {
    sendPasteKey();
    follow(event);
  }

  function paste(event: ClipboardEvent): void {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain");
    if (text) onPaste(text);
    sendPasteKey();
  }

  function sendText(): void {
    if (field.value === "") return;
    hold([]);
    for (const keysym of keysymsOf(field.value)) viewer.sendKey(keysym, null);
    field.value = "";
  }

  /** A click elsewhere on the page takes the focus, but only a field, a dialog or a menu may take the keys. */
  function strayKey(event: KeyboardEvent): void {
    if (takesKeys(event.target) || copiesFromPage(event)) return;
    field.focus({ preventScroll: true });
    keyDown(event);
  }

  /** An input method needs the field to have the focus before the first key. */
  function strayClick({ target }: MouseEvent): void {
    const onButton = target instanceof Element && target.closest("button") !== null;
    if (onButton && !takesKeys(document.activeElement)) field.focus({ preventScroll: true });
  }

  addEventListener("keydown", strayKey, { signal, capture: true });
  addEventListener("click", strayClick, { signal });
  field.addEventListener("keydown", keyDown, { signal });
  field.addEventListener("keyup", keyUp, { signal });
  field.addEventListener("paste", paste, { signal });
  field.addEventListener("input", (event) => (event as InputEvent).isComposing || sendText(), { signal });
  field.addEventListener("compositionend", sendText, { signal });
  field.addEventListener("blur", () => hold([]), { signal });
  field.parentElement?.addEventListener("mousedown", follow, { signal, capture: true });
  return () => {
    hold([]);
    listening.abort();
  };
}
