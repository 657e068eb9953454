import { installationApi } from "@deskhand/protocol";
import { Check, FolderGit2, type LucideIcon, Play, Plug } from "lucide-react";
import type { ReactNode } from "react";
import { useCreate, useProviders } from "../../data/index.ts";
import { Button, ErrorText } from "../../ui/index.ts";
import { paths, useNavigate } from "../../ui/navigation/index.ts";
import { useOpenOverlay } from "../../ui/overlay.ts";

function Step({
  icon: Icon,
  title,
  about,
  children,
}: {
  icon: LucideIcon;
  title: string;
  about: string;
  children: ReactNode;
}): ReactNode {
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-3 p-4">
      <span className="rounded-lg bg-accent-soft p-2.5 text-accent">
        <Icon aria-hidden className="size-4" />
      </span>
      <div className="flex-1 basis-56">
        <p className="font-medium">{title}</p>
        <p className="text-muted">{about}</p>
      </div>
      <div className="grid w-full sm:w-36">{children}</div>
    </li>
  );
}

export function FirstSteps(): ReactNode {
  const navigate = useNavigate();
  const open = useOpenOverlay();
  const connected = useProviders().data?.find(({ kind }) => kind !== "scripted");
  const demo = useCreate(installationApi.demo, { onSuccess: (task) => navigate(paths.task(task.id)) });
  return (
    <div className="space-y-3">
      <ul className="divide-y rounded-xl border shadow-xs">
        <Step
          icon={Play}
          title="Watch an agent fix a bug"
          about="A real desktop and a real repository, on a scripted model. No key, no cost."
        >
          <Button
            variant={connected ? "secondary" : "primary"}
            busy={demo.isPending}
            onClick={() => demo.mutate({ body: {} })}
          >
            Try the demo
          </Button>
        </Step>
        <Step
          icon={connected ? Check : Plug}
          title={connected ? `Connected to ${connected.name}` : "Bring your model"}
          about={
            connected
              ? `New tasks use ${connected.defaultModel}.`
              : "Anthropic, OpenAI, or any OpenAI-compatible address such as Ollama."
          }
        >
          <Button onClick={() => open("connect-model")}>{connected ? "Connect another" : "Connect a model"}</Button>
        </Step>
        <Step icon={FolderGit2} title="Bring your code" about="One or more git repositories, public or private.">
          <Button variant={connected ? "primary" : "secondary"} onClick={() => open("new-project")}>
            Add a project
          </Button>
        </Step>
      </ul>
      <ErrorText error={demo.error} />
    </div>
  );
}
