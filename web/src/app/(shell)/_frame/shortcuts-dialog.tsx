import type { ReactNode } from "react";
import { Dialog, type DialogState, Kbd } from "../../../ui/index.ts";
import { modifierKey } from "../../../ui/use-shortcuts.ts";

export function ShortcutsDialog(state: DialogState): ReactNode {
  const groups = {
    Anywhere: {
      "Search and commands": `${modifierKey()} K`,
      "New task": "C",
      "Go home": "G H",
      "Go to the board": "G B",
      "Go to the wall": "G W",
      "Go to what needs you": "G N",
      "Go to settings": "G S",
      "Toggle the sidebar": "[",
      "This list": "?",
    },
    "In a task": {
      "Desktop, preview, terminal": "1 P T",
      "Summary, plan, changes, checks": "0 2 3 7",
      Files: "4",
      "Network, usage": "5 6",
      "Write in the thread": "M",
      "Type over the desktop": "/",
      "Maximize the desktop": "F",
      "Release control, or leave the terminal": "Shift Esc",
      "Send now": "Enter",
      "Send after the turn": "Alt Enter",
      "New line": "Shift Enter",
    },
    "On the timeline": {
      "Play or pause": "K",
      "Previous or next mark": "J L",
      "Slower or faster": "< >",
      "A second back or on": "← →",
      "Back to live": "Esc",
    },
    "On the wall": {
      "Add a panel": "A",
      "Focus a panel, then type": "1…9",
      "Focus the next panel": "← ↑ ↓ →",
      "Move the panel": "Shift →",
      "Resize it": "Alt Shift →",
      "Switch its view": "Space",
      "Maximize or restore it": "Enter",
      "Minimize it": "Alt M",
      "Remove it": "Delete",
    },
    "On the board": { "Move between cards": "← ↑ ↓ →", "Open the card": "Enter" },
    "In a review": {
      "Comment on selected plan text": "R",
      "Next or previous line of a diff": "J K",
      "Comment on the line": "Enter",
    },
  };
  return (
    <Dialog {...state} title="Keyboard shortcuts">
      <div className="grid gap-x-8 gap-y-4 sm:grid-cols-2">
        {Object.entries(groups).map(([group, shortcuts]) => (
          <section key={group}>
            <h3 className="mb-1 text-xs font-medium text-muted">{group}</h3>
            <dl>
              {Object.entries(shortcuts).map(([action, keys]) => (
                <div key={action} className="flex h-7 items-center justify-between">
                  <dt>{action}</dt>
                  <dd className="flex gap-1">
                    {keys.split(" ").map((key) => (
                      <Kbd key={key}>{key}</Kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
