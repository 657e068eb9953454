import { Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "../../ui/index.ts";

interface RowsProps<Item> {
  noun: string;
  items: Item[];
  blank: Item;
  max?: number;
  /** Beside the button that adds one. */
  beside?: ReactNode;
  onChange: (items: Item[]) => void;
  children: (item: Item, replace: (...items: Item[]) => void, number: number) => ReactNode;
}

/** A list that is edited in place. */
export function Rows<Item>({ noun, items, blank, max, beside, onChange, children }: RowsProps<Item>): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      {items.map((item, index) => (
        // A row is known by its place, since its name changes with each key press.
        <div key={index} className="flex items-start gap-2">
          {children(item, (...next) => onChange(items.toSpliced(index, 1, ...next)), index + 1)}
          <IconButton
            icon={Trash2}
            size="md"
            label={`Remove ${noun} ${index + 1}`}
            onClick={() => onChange(items.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div className="flex gap-2">
        <Button size="sm" icon={Plus} disabled={items.length === max} onClick={() => onChange([...items, blank])}>
          Add a {noun}
        </Button>
        {beside}
      </div>
    </div>
  );
}
