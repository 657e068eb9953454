import { Switch as Radix } from "radix-ui";
import { type ComponentProps, type ReactNode, useId } from "react";

type Props = ComponentProps<typeof Radix.Root> & { label: ReactNode; hint?: ReactNode };

export function Switch({ label, hint, ...rest }: Props): ReactNode {
  const id = useId();
  return (
    <div className="flex items-start gap-2.5">
      <Radix.Root
        id={id}
        aria-describedby={hint ? `${id}-hint` : undefined}
        className="mt-px h-4.5 w-8 shrink-0 rounded-full bg-line-strong p-0.5 disabled:opacity-50 data-[state=checked]:bg-accent-solid"
        {...rest}
      >
        <Radix.Thumb className="block size-3.5 rounded-full bg-white shadow-sm transition-transform data-[state=checked]:translate-x-3.5" />
      </Radix.Root>
      <div className="min-w-0">
        <label htmlFor={id} className="leading-5 font-medium">
          {label}
        </label>
        {hint && (
          <p id={`${id}-hint`} className="text-xs text-muted">
            {hint}
          </p>
        )}
      </div>
    </div>
  );
}
