import NextLink from "next/link";
import { usePathname, useRouter } from "next/navigation";
import { type ComponentProps, type ReactNode, useCallback } from "react";

/**
 * Prefetching would load the code of every page that the sidebar names. The window never scrolls, and Next's scrolling
 * would also take the focus from the link or from the new page's field.
 */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  return <NextLink prefetch={false} scroll={false} {...props} />;
}

export function useNavigate(): (to: string, how?: "push" | "replace") => void {
  const router = useRouter();
  return useCallback((to, how = "push") => router[how](to, { scroll: false }), [router]);
}

/** What the address names, or "" for what it does not. `useParams` knows only the placeholder of the exported page. */
export function usePlace(): { projectId: string; taskId: string; view: string; section: string } {
  const [root, id = "", view = "", section = ""] = usePathname().split("/").filter(Boolean).map(decodeURIComponent);
  return { projectId: root === "projects" ? id : "", taskId: root === "tasks" ? id : "", view, section };
}
