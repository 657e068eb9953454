import { invitationApi, type ResponseOf, signOnApi } from "@deskhand/protocol";
import { type ReactNode, useEffect, useState } from "react";
import { api, messageOf } from "../../data/index.ts";
import { Banner, Button, buttonClass, ErrorText, Loading } from "../../ui/index.ts";
import { paths } from "../../ui/navigation/index.ts";
import { useWindowEvent } from "../../ui/use-window-event.ts";
import { Doorway } from "./doorway.tsx";

type Invited = ResponseOf<typeof invitationApi.show>;

const invitation = () => ({ body: { code: location.hash.slice(1) } });

function Welcome({ name, signedInAs, linkTo }: Invited): ReactNode {
  const [accepted, setAccepted] = useState(false);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();

  async function enter(linking: boolean): Promise<void> {
    setBusy(true);
    try {
      // If the provider was down, the person is signed in already, and can still go on without it.
      if (!accepted) await api.call(invitationApi.accept, invitation());
      setAccepted(true);
      location.replace(linking ? (await api.call(signOnApi.link, { body: { next: paths.home } })).url : paths.home);
    } catch (failure) {
      setError(failure);
      setBusy(false);
    }
  }

  return (
    <Doorway title="Invitation" heading={`Welcome, ${name}`}>
      <p className="text-muted">
        This link signs you in to Deskhand, and works once.
        {linkTo && ` Link your account at ${linkTo}, and you can sign in with that from now on.`}
      </p>
      {signedInAs && (
        <Banner tone="warning">This browser is signed in as {signedInAs}. Going on ends that session.</Banner>
      )}
      <ErrorText error={error} />
      <Button variant="primary" className="w-full" busy={busy} onClick={() => enter(linkTo !== null)}>
        <span className="truncate">{linkTo ? `Continue with ${linkTo}` : "Sign in"}</span>
      </Button>
      {linkTo && (
        <Button className="w-full" disabled={busy} onClick={() => enter(false)}>
          Sign in without it
        </Button>
      )}
    </Doorway>
  );
}

/** Only a click uses the invitation up, so a program that opens the link to preview it does not. */
export function JoinPage(): ReactNode {
  const [state, setState] = useState<Invited | { error: unknown }>();
  useEffect(() => {
    api.call(invitationApi.show, invitation()).then(setState, (error: unknown) => setState({ error }));
  }, []);
  useWindowEvent("hashchange", () => location.reload());

  if (!state)
    return (
      <main className="h-dvh">
        <Loading />
      </main>
    );
  if ("name" in state) return <Welcome {...state} />;
  return (
    <Doorway title="Invitation" heading="This link did not work">
      <p role="alert" className="text-muted">
        {messageOf(state.error)}
      </p>
      <a href={paths.home} className={buttonClass()}>
        Go to Deskhand
      </a>
    </Doorway>
  );
}
