import { forgeApi, issueUrlOf } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { CircleDot } from "lucide-react";
import type { ReactNode } from "react";
import { api, messageOf } from "../../data/index.ts";
import { Banner } from "../../ui/index.ts";

function Preview({ projectId, url }: { projectId: string; url: string }): ReactNode {
  const { data: issue, error } = useQuery({
    queryKey: ["issue", projectId, url],
    queryFn: ({ signal }) => api.call(forgeApi.issue, { project: projectId, query: { url }, signal }),
    gcTime: 0,
  });
  if (error) return <Banner tone="warning">{messageOf(error)}</Banner>;
  if (!issue) return <Banner icon={CircleDot}>Looking up the issue…</Banner>;
  return (
    <Banner tone={issue.open ? "accent" : "warning"} icon={CircleDot}>
      <strong className="font-medium">
        #{issue.number} {issue.title}
      </strong>
      <p className="text-xs">
        {!issue.open && "This issue is closed. "}The agent gets its text, and anything that you write under its URL.
      </p>
    </Banner>
  );
}

/** Says which issue a prompt would start from. */
export function IssuePreview({ projectId, prompt }: { projectId: string; prompt: string }): ReactNode {
  const url = issueUrlOf(prompt);
  return url && <Preview projectId={projectId} url={url} />;
}
