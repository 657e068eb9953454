"use client";

import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { buttonClass, Empty, PageHeader } from "../../../ui/index.ts";
import { Link, paths } from "../../../ui/navigation/index.ts";

/** The server sends this for an unknown address. Next's own `not-found` would stand outside the shell. */
export default function Missing(): ReactNode {
  return (
    <>
      <PageHeader title="Not found" />
      <Empty
        icon={Compass}
        title="There is no page at this address"
        action={
          <Link href={paths.home} className={buttonClass()}>
            Go home
          </Link>
        }
      />
    </>
  );
}
