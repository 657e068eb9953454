"use client";

import type { ReactNode } from "react";
import { ErrorState, PageHeader } from "../../ui/index.ts";

/** Most often a page's code could not be fetched, after an upgrade or with the server away. Only a reload cures that. */
export default function Broken({ error }: { error: Error }): ReactNode {
  return (
    <>
      <PageHeader title="Something went wrong" />
      <ErrorState title="This page could not be shown" error={error} onRetry={() => location.reload()} />
    </>
  );
}
