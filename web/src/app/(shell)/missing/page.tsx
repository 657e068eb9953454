"use client";

import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { Empty, LinkButton, PageHeader } from "../../../ui/index.ts";
import { paths } from "../../../ui/navigation/index.ts";

/** The server sends this for an unknown address. Next's own `not-found` would stand outside the shell. */
export default function Missing(): ReactNode {
  return (
    <>
      <PageHeader title="Not found" />
      <Empty
        icon={Compass}
        title="There is no page at this address"
        action={<LinkButton href={paths.home}>Go home</LinkButton>}
      />
    </>
  );
}
