import "../diff/code.css";
import { EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, placeholder as showPlaceholder } from "@codemirror/view";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { type EditorLanguage, editorExtensions } from "./extensions.ts";

export interface CodeMirrorProps {
  label: string;
  language: EditorLanguage;
  value: string;
  placeholder?: string;
  /** Without this, the text is read-only. */
  onChange?: (value: string) => void;
  /** Ctrl-S. */
  onSave?: () => void;
  /** Each new object moves the cursor to its line. */
  reveal?: { line: number };
}

export function CodeMirror(props: CodeMirrorProps): ReactNode {
  const { label, language, value, placeholder = "", reveal } = props;
  const readOnly = !props.onChange;
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const latest = useEffectEvent(() => props);

  useEffect(() => {
    function save(): boolean {
      const { onSave } = latest();
      onSave?.();
      return onSave !== undefined;
    }
    const view = new EditorView({
      parent: host.current ?? undefined,
      doc: latest().value,
      extensions: [
        editorExtensions(language),
        keymap.of([{ key: "Mod-s", run: save }]),
        placeholder ? showPlaceholder(placeholder) : [],
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of((update) => {
          const typed = update.transactions.some((each) => each.docChanged && !each.annotation(Transaction.remote));
          if (typed) latest().onChange?.(update.state.doc.toString());
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [label, language, placeholder, readOnly]);

  useEffect(() => {
    const view = editor.current;
    if (!view || view.state.toText(value).eq(view.state.doc)) return;
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: value },
      annotations: Transaction.remote.of(true),
    });
  }, [value]);

  useEffect(() => {
    const view = editor.current;
    if (!view || !reveal) return;
    const { from } = view.state.doc.line(Math.max(1, Math.min(reveal.line, view.state.doc.lines)));
    view.dispatch({ selection: { anchor: from }, scrollIntoView: true });
    view.focus();
  }, [reveal]);

  return <div ref={host} className="h-full" />;
}
