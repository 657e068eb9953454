import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { Button, toast } from "../../ui/index.ts";
import { copy } from "./copy.ts";

export function CopyButton({ text, children }: { text: string; children: ReactNode }): ReactNode {
  async function copyIt(): Promise<void> {
    if (await copy(text)) toast.success("Copied.");
    else toast.error("The browser would not copy it. Select it, and copy it yourself.");
  }
  return (
    <Button icon={Copy} onClick={copyIt}>
      {children}
    </Button>
  );
}
