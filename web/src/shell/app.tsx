import { lazy, type ReactNode, Suspense, useState } from "react";
import { DataProvider } from "../data/index.ts";
import { UploadsProvider } from "../features/files/uploads/provider.tsx";
import { Loading, Toaster } from "../ui/index.ts";
import { paths } from "../ui/navigation/index.ts";
import { useApplyTheme } from "../ui/theme/theme.ts";
import { Shell } from "./shell.tsx";
import { SignedOut } from "./signed-out.tsx";

const ViewPage = lazy(async () => ({ default: (await import("../features/view/view-page.tsx")).ViewPage }));

export function App(): ReactNode {
  const [signedOut, setSignedOut] = useState(false);
  useApplyTheme();
  if (location.pathname === paths.view) {
    return (
      <Suspense fallback={<Loading />}>
        <ViewPage />
      </Suspense>
    );
  }
  if (signedOut) return <SignedOut />;
  return (
    <DataProvider onSignedOut={() => setSignedOut(true)}>
      <UploadsProvider>
        <Shell />
      </UploadsProvider>
      <Toaster />
    </DataProvider>
  );
}
