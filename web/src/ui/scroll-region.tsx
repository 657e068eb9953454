import type { ComponentProps, ReactNode } from "react";

export function ScrollRegion(props: ComponentProps<"section"> & { "aria-label": string }): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
  return <section tabIndex={0} {...props} />;
}
