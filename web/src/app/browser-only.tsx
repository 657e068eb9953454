"use client";

import { type ReactNode, use } from "react";
import { browser } from "react-dom";
import { useApplyTheme } from "../ui/theme/theme.ts";

/** An exported page serves every id and holds no data, so nothing of it can be rendered ahead. */
export function BrowserOnly({ children }: { children: ReactNode }): ReactNode {
  use(browser());
  useApplyTheme();
  return children;
}
