import { useLayoutEffect } from "react";
import * as z from "zod";
import { type SetStored, useStored } from "../../data/index.ts";
import { useMedia } from "./use-media.ts";

const Theme = z.enum(["system", "light", "dark"]);
export type Theme = z.infer<typeof Theme>;

export const themes = [
  { value: "system", label: "System" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
] as const;

export function useTheme(): [Theme, SetStored<Theme>] {
  return useStored("theme", Theme, "system");
}

export function useApplyTheme(): void {
  const [theme] = useTheme();
  const systemDark = useMedia("(prefers-color-scheme: dark)");
  useLayoutEffect(() => {
    document.documentElement.classList.toggle("dark", theme === "system" ? systemDark : theme === "dark");
  }, [theme, systemDark]);
}
