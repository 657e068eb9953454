import type { ReactNode } from "react";
import { PageHeader, Sections } from "../../ui/index.ts";
import { OwnForgesSection } from "../forges/own-forges.tsx";
import { NotificationsSection } from "../notifications/notifications-section.tsx";
import { PersonUsageSection } from "../usage/person-usage.tsx";
import { WebhooksSection } from "../webhooks/webhooks-section.tsx";
import { ProfileSection } from "./profile-section.tsx";
import { SessionsSection } from "./sessions-section.tsx";

/** What belongs to the person who is signed in, and not to the installation. */
export function AccountPage(): ReactNode {
  return (
    <>
      <PageHeader title="Account" />
      <Sections>
        <ProfileSection />
        <NotificationsSection />
        <PersonUsageSection of="me" />
        <OwnForgesSection />
        <WebhooksSection />
        <SessionsSection />
      </Sections>
    </>
  );
}
