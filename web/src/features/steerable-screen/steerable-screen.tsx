import type { Task } from "@deskhand/protocol";
import type { ReactNode, RefObject } from "react";
import { takesMessages, useAllowed } from "../../data/index.ts";
import { StreamComposer } from "../composer/stream-composer.tsx";
import type { Control } from "../control/use-control.ts";
import { Screen } from "../screen/screen.tsx";

interface Props {
  task: Task;
  field: RefObject<HTMLTextAreaElement | null>;
  focused?: boolean;
  control?: Control;
}

/**
 * A desktop that takes typing: a click on it puts the caret in a text field that lies over the picture.
 * With control, typing goes to the desktop itself.
 */
export function SteerableScreen({ task, field, focused, control }: Props): ReactNode {
  const listens = useAllowed("work") && takesMessages(task);
  return (
    <div className="relative size-full">
      <Screen
        {...{ task, focused, control }}
        onPress={listens ? () => field.current?.focus({ preventScroll: true }) : undefined}
      />
      {!control?.key && listens && <StreamComposer task={task} field={field} />}
    </div>
  );
}
