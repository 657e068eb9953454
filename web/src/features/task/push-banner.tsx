import { type Push, projectApi, type Task, taskApi } from "@deskhand/protocol";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, useProject } from "../../data/index.ts";
import { Allowed, Banner, Button, CallButton, ErrorText, Form, useDraft } from "../../ui/index.ts";
import { CredentialField } from "../projects/credential-field.tsx";
import { type CredentialDraft, credentialOf, noCredential } from "../projects/repository-draft.ts";

function NewCredential({ task, push }: { task: Task; push: Push }): ReactNode {
  const repository = useProject(task.projectId).data?.repositories.find(({ id }) => id === push.repositoryId);
  const [typed, setTyped] = useDraft<CredentialDraft>(`${task.projectId}/${push.repositoryId}/credential`);
  const draft: CredentialDraft = {
    ...(typed ?? noCredential),
    kind: !repository || /^https?:/i.test(repository.url) ? "token" : "ssh",
  };
  const save = useMutation({
    mutationFn: async () => {
      const body = { credential: credentialOf(draft) };
      await api.call(projectApi.updateRepository, { project: task.projectId, repository: push.repositoryId, body });
      setTyped(null);
      await api.call(taskApi.retryPush, { task: task.id });
    },
  });
  return (
    <Form onSubmit={() => save.mutate()} className="mt-2 max-w-lg space-y-2">
      <CredentialField value={draft} onChange={setTyped} />
      <ErrorText error={save.error} />
      <Button type="submit" size="sm" variant="primary" busy={save.isPending}>
        Save and push
      </Button>
    </Form>
  );
}

export function PushBanner({ task, push }: { task: Task; push: Push }): ReactNode {
  // Every push is pending for a moment. It is news only once something holds it up.
  if (push.state === "pending" && !push.reason) return null;
  return (
    <Banner
      tone={push.state === "refused" ? "danger" : "warning"}
      actions={
        <CallButton size="sm" route={taskApi.retryPush} input={{ task: task.id }}>
          Retry push
        </CallButton>
      }
    >
      <strong className="font-medium">
        {push.branch} has not reached {push.repository} upstream.
      </strong>{" "}
      Its commits are safe on this server.
      <p className="whitespace-pre-wrap text-muted">{push.reason}</p>
      {push.state === "needs_credential" && (
        <Allowed to="maintain">
          <NewCredential task={task} push={push} />
        </Allowed>
      )}
    </Banner>
  );
}
