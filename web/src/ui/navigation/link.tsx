import type { ComponentProps, MouseEvent, ReactNode } from "react";
import { navigate } from "./history.ts";

export function Link({ href, onClick, ...rest }: ComponentProps<"a"> & { href: string }): ReactNode {
  function follow(event: MouseEvent<HTMLAnchorElement>): void {
    onClick?.(event);
    if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(href);
  }
  return <a href={href} onClick={follow} {...rest} />;
}
