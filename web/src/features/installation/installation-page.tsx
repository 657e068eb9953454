import type { Installation } from "@deskhand/protocol";
import { KeyRound, Plug, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useInstallation, useMe } from "../../data/index.ts";
import {
  Allowed,
  Button,
  DialogButton,
  FactRows,
  LinkButton,
  PageHeader,
  Pending,
  Section,
  Sections,
  Segmented,
} from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { useOpenOverlay } from "../../ui/overlay.ts";
import { themes, useTheme } from "../../ui/theme/theme.ts";
import { NewTokenDialog } from "../access/new-token-dialog.tsx";
import { ShareList } from "../access/share-list.tsx";
import { TokenList } from "../access/token-list.tsx";
import { SignOutButton } from "../account/sign-out.tsx";
import { ConnectForgeButton } from "../forges/connect-forge-dialog.tsx";
import { ForgeList } from "../forges/forge-list.tsx";
import { AddSkill, SkillList } from "../skills/skill-list.tsx";
import { PersonUsageSection } from "../usage/person-usage.tsx";
import { PriceDialog } from "../usage/price-dialog.tsx";
import { PriceList } from "../usage/price-list.tsx";
import { AuthorForm } from "./author-form.tsx";
import { ProviderList } from "./provider-list.tsx";

function Facts({ installation: { version, maxAwake, profile } }: { installation: Installation }): ReactNode {
  const facts = {
    Version: version,
    "Sandboxes awake at once": maxAwake,
    "Docker inside sandboxes": profile.name === "nested" ? "Available" : (profile.reason ?? "Not available"),
  };
  return <FactRows facts={facts} />;
}

export function InstallationPage(): ReactNode {
  const open = useOpenOverlay();
  const [theme, setTheme] = useTheme();
  const { data: installation, error, refetch } = useInstallation();

  const team = useMe().data?.team;
  const waiting = <Pending error={error} onRetry={refetch} />;
  return (
    <>
      <PageHeader title="Settings" />
      <Sections>
        <Allowed to="administer">
          <Section
            title="Models"
            about="A project uses the first one connected, unless it names another."
            action={
              <Button icon={Plug} onClick={() => open("connect-model")}>
                Connect a model
              </Button>
            }
          >
            <ProviderList />
          </Section>
          <Section
            title="Prices"
            about="In US dollars for a million tokens. Yours win over those that Deskhand finds."
            action={
              <DialogButton icon={Plus} dialog={(close) => <PriceDialog onClose={close} />}>
                Add a price
              </DialogButton>
            }
          >
            <PriceList />
          </Section>
          <PersonUsageSection of="everyone" />
          <Section
            title="Forges"
            about="Where repositories are picked and pull requests opened."
            action={<ConnectForgeButton />}
          >
            <ForgeList />
          </Section>
          <Section
            title="Skills"
            about="Instructions and scripts that agents load when they need them."
            action={<AddSkill />}
          >
            <SkillList />
          </Section>
          <Section
            title="People"
            about="Invite colleagues, or connect single sign-on."
            action={<LinkButton href={paths.people}>Manage people</LinkButton>}
          />
          <Section
            title="Commit author"
            about={`Who the agents' commits are by${team ? ", when the person who asked has no mail address" : ""}.`}
          >
            {installation ? <AuthorForm saved={installation.author} /> : waiting}
          </Section>
        </Allowed>
        <Section
          title="API tokens"
          about="For scripts, the command line and Prometheus."
          action={
            <DialogButton icon={KeyRound} dialog={(close) => <NewTokenDialog onClose={close} />}>
              New token
            </DialogButton>
          }
        >
          <TokenList />
        </Section>
        <Section title="View-only links" about="Make one with Share, in a task's menu.">
          <ShareList />
        </Section>
        <Section
          title="Audit log"
          about="Who approved, merged, took control or changed a secret."
          action={<LinkButton href={paths.audit}>Open the audit log</LinkButton>}
        />
        <Section
          title="Theme"
          about="For this browser."
          action={<Segmented label="Theme" value={theme} options={themes} onChange={setTheme} />}
        />
        {installation && (
          <Section title="This installation" about="Run deskhand doctor on the server for a full check.">
            <Facts installation={installation} />
          </Section>
        )}
        <Section
          title="Session"
          about="Your Account page lists every browser in which you are signed in."
          action={<SignOutButton />}
        />
      </Sections>
    </>
  );
}
