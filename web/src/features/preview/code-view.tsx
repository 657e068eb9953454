import "../diff/code.css";
import { LanguageDescription } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { EditorState, StateEffect } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { clsx } from "clsx";
import { type ReactNode, useEffect, useRef } from "react";
import { plainExtensions } from "../editor/extensions.ts";

interface Props {
  name: string;
  text: string;
  /** Keeps the last line in view. */
  follow: boolean;
  /** False when the text does not start at the file's first line. */
  numbered: boolean;
}

/** Read-only. CodeMirror draws and parses only what is on screen. */
export function CodeView({ name, text, follow, numbered }: Props): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);

  useEffect(() => {
    const view = new EditorView({
      parent: host.current ?? undefined,
      extensions: [
        plainExtensions(),
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ "aria-label": `Contents of ${name}`, tabindex: "0", inputmode: "none" }),
      ],
    });
    editor.current = view;
    // Without its grammar, the text is still there to read.
    LanguageDescription.matchFilename(languages, name)
      ?.load()
      .then((support) => view.dispatch({ effects: StateEffect.appendConfig.of(support) }))
      .catch(() => {});
    return () => view.destroy();
  }, [name]);

  useEffect(() => {
    const view = editor.current;
    if (!view) return;
    const old = view.state.doc.toString();
    // Appending keeps the reader's place and selection in a growing log.
    const from = text.startsWith(old) ? old.length : 0;
    view.dispatch({ changes: { from, to: old.length, insert: text.slice(from) } });
    if (follow) view.dispatch({ effects: EditorView.scrollIntoView(view.state.doc.length) });
  }, [text, follow]);

  return <div ref={host} className={clsx("min-h-0 flex-1", !numbered && "[&_.cm-gutters]:hidden!")} />;
}
