import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "./navigation/index.ts";
import { Spinner } from "./spinner.tsx";

const variants = {
  primary: "bg-accent-solid text-white shadow-xs hover:brightness-95",
  secondary: "border border-line-strong bg-raised text-fg shadow-xs hover:bg-hover",
  ghost: "text-muted hover:bg-hover hover:text-fg",
  danger: "bg-danger-solid text-white shadow-xs hover:brightness-95",
};
const base =
  "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap select-none disabled:pointer-events-none disabled:opacity-50";

export interface ButtonLook {
  variant?: keyof typeof variants;
  size?: "sm" | "md";
}

/** For a link that looks like a button. */
export function buttonClass({ variant = "secondary", size = "md" }: ButtonLook = {}): string {
  return clsx(base, variants[variant], size === "sm" ? "h-7 px-2.5 text-xs" : "h-8 px-3 text-sm");
}

type Props = ComponentProps<"button"> & ButtonLook & { icon?: LucideIcon; busy?: boolean };

export function Button({ variant, size, icon: Icon, busy, disabled, className, children, ...rest }: Props): ReactNode {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(buttonClass({ variant, size }), className)}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon aria-hidden className="size-3.5 shrink-0" />}
      {children}
    </button>
  );
}

type LinkProps = ComponentProps<typeof Link> & ButtonLook & { icon?: LucideIcon };

export function LinkButton({ variant, size, icon: Icon, children, ...rest }: LinkProps): ReactNode {
  return (
    <Link className={buttonClass({ variant, size })} {...rest}>
      {Icon && <Icon aria-hidden className="size-3.5" />}
      {children}
    </Link>
  );
}

type IconProps = Omit<Props, "children"> & { icon: LucideIcon; label: string };

export function IconButton({
  variant = "ghost",
  size = "sm",
  icon: Icon,
  label,
  busy,
  disabled,
  className,
  ...rest
}: IconProps): ReactNode {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      disabled={disabled || busy}
      className={clsx(base, variants[variant], size === "sm" ? "size-7" : "size-8", className)}
      {...rest}
    >
      {busy ? <Spinner /> : <Icon aria-hidden className="size-4" />}
    </button>
  );
}
