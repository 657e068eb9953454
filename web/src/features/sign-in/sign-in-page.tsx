import { type ResponseOf, signOnApi } from "@deskhand/protocol";
import { type ReactNode, useEffect, useState } from "react";
import { api } from "../../data/index.ts";
import { Button, buttonClass } from "../../ui/index.ts";
import { Doorway } from "./doorway.tsx";

const ALONE = { provider: null, team: false };

function FromTheServer(): ReactNode {
  return (
    <>
      <p className="text-muted">On the machine that runs Deskhand, run this and open the link that it prints.</p>
      <code className="block w-full rounded-md border bg-subtle px-3 py-2 select-all">npx deskhand login</code>
      <p className="text-xs text-muted">
        If the link names another address, replace its start with{" "}
        <code className="wrap-anywhere">{location.origin}</code>.
      </p>
      <Button onClick={() => location.reload()}>I have signed in</Button>
    </>
  );
}

/** It stands in for whichever page was asked for, to which single sign-on then returns. */
export function SignInPage(): ReactNode {
  const [offer, setOffer] = useState<ResponseOf<typeof signOnApi.offer>>();
  useEffect(() => {
    // The server's own link works even with its database down.
    api.call(signOnApi.offer, {}).then(setOffer, () => setOffer(ALONE));
  }, []);
  const provider = offer?.provider;
  const next = new URLSearchParams({ next: location.pathname + location.search + location.hash });
  return (
    <Doorway title="Sign in" heading="Sign in to Deskhand">
      {provider && (
        <a href={`${provider.url}?${next}`} className={`${buttonClass({ variant: "primary" })} w-full`}>
          <span className="truncate">Continue with {provider.name}</span>
        </a>
      )}
      {provider || offer?.team ? (
        <>
          <p className="text-muted">
            {provider ? "With no account there, ask" : "Ask"} an administrator for a sign-in link, or make one on your
            Account page in a browser where you are signed in.
          </p>
          <details className="w-full space-y-3">
            <summary className="cursor-pointer text-muted hover:text-fg">I run this server</summary>
            <FromTheServer />
          </details>
        </>
      ) : (
        offer && <FromTheServer />
      )}
    </Doorway>
  );
}
