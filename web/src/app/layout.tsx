import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./theme.css";
import { type ReactNode, Suspense } from "react";
import { Loading } from "../ui/spinner.tsx";
import { applyThemeBeforePaint } from "../ui/theme/before-paint.ts";
import { BrowserOnly } from "./browser-only.tsx";

/** Zod would try `new Function` as its first schema is built, which the content security policy forbids and reports. */
const ZOD_WITHOUT_EVAL = "globalThis.__zod_globalConfig = { jitless: true };";

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en" suppressHydrationWarning>
      <head>
        <title>Deskhand</title>
        <link rel="manifest" href="/manifest.webmanifest" />
        <link rel="apple-touch-icon" href="/icons/full.png" />
        <script>{applyThemeBeforePaint}</script>
        <script>{ZOD_WITHOUT_EVAL}</script>
      </head>
      <body>
        <noscript>Deskhand needs JavaScript.</noscript>
        <Suspense
          fallback={
            <div className="h-dvh">
              <Loading />
            </div>
          }
        >
          <BrowserOnly>{children}</BrowserOnly>
        </Suspense>
      </body>
    </html>
  );
}
