import { cut } from "@deskhand/protocol";
import { AuthorizationResponseError, ResponseBodyError, WWWAuthenticateChallengeError } from "openid-client";
import { codeOf, messageOf, UserError } from "../../base/errors.ts";

const ASK = "An administrator can check Settings → People → Single sign-on.";

/** A sign-on that did not go through. A browser is shown it as a page under this heading. */
export const refusal = (code: string, message: string, status = 403): UserError =>
  new UserError(code, message, { status, details: { heading: "You could not be signed in" } });

/** The library wraps each failure in a more general one. */
function causesOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

/** Why an exchange with the provider failed, and what to do. */
export function explainFailure(
  error: unknown,
  { name, issuer }: { name: string; issuer: string },
  step: "discovery" | "sign-in",
): UserError {
  const causes = causesOf(error);
  const cause = cut(messageOf(causes.at(-1) ?? error), 200);
  const down = (why: string) => refusal("provider_down", `${name} is not answering. ${why} Try again later.`, 502);
  const faulty = (why: string) => refusal("provider_failed", `${why} ${ASK}`, 502);

  const unreachable = causes.find((each) => each instanceof UserError);
  if (unreachable) return down(unreachable.message);
  if (codeOf(error) === "OAUTH_TIMEOUT") return down("It took too long.");
  const answer = causes[0]?.cause;
  if (answer instanceof Response && answer.status >= 500) return down(`It reported the error ${answer.status}.`);

  if (step === "discovery") {
    const why =
      codeOf(error) === "OAUTH_JSON_ATTRIBUTE_COMPARISON_FAILED"
        ? `The provider at ${issuer} gives another address as its issuer. The two must be the same.`
        : `There is no OpenID Connect provider at ${issuer}: it has no /.well-known/openid-configuration.`;
    return refusal("bad_issuer", why, 502);
  }
  if (error instanceof AuthorizationResponseError) {
    const why = cut(error.error_description ?? error.error, 200).replace(/\.$/, "");
    return refusal("sign_on_declined", `${name} did not sign you in. It said: ${why}.`);
  }
  const said = error instanceof ResponseBodyError ? error.error : undefined;
  if (said === "invalid_grant") {
    return refusal("code_used", `${name} says that this sign-in's code was already used, or has expired. Begin again.`);
  }
  if (said === "invalid_client" || error instanceof WWWAuthenticateChallengeError) {
    return faulty(`${name} does not accept Deskhand's client ID and secret.`);
  }
  if (said) return faulty(`${name} refused Deskhand's request, with the error "${cut(said, 100)}".`);
  if (codeOf(error) === "OAUTH_KEY_SELECTION_FAILED" || /signature/.test(cause)) {
    const why = `The answer from ${name} is not signed with any key that it publishes.`;
    return refusal("bad_signature", `${why} If it has just changed its keys, try again in a few minutes.`, 502);
  }
  if (codeOf(error) === "OAUTH_JWT_TIMESTAMP_CHECK_FAILED") {
    return refusal(
      "provider_failed",
      `The answer from ${name} is out of date. Its clock or this server's is wrong.`,
      502,
    );
  }
  return faulty(`The answer from ${name} cannot be trusted (${cause}).`);
}
