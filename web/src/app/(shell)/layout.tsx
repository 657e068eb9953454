"use client";

import { type ReactNode, useState } from "react";
import { DataProvider } from "../../data/index.ts";
import { UploadsProvider } from "../../features/files/uploads/provider.tsx";
import { SignInPage } from "../../features/sign-in/sign-in-page.tsx";
import { Toaster } from "../../ui/index.ts";
import { Shell } from "./_frame/shell.tsx";

/** What outlives navigation: the loaded data, the event socket, uploads and the sidebar. */
export default function SignedIn({ children }: { children: ReactNode }): ReactNode {
  const [signedOut, setSignedOut] = useState(false);
  if (signedOut) return <SignInPage />;
  return (
    <DataProvider onSignedOut={() => setSignedOut(true)}>
      <UploadsProvider>
        <Shell>{children}</Shell>
      </UploadsProvider>
      <Toaster />
    </DataProvider>
  );
}
