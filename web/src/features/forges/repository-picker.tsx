import { forgeApi } from "@deskhand/protocol";
import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { FolderGit2, ListFilter, Lock } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasWords } from "../../data/format/format.ts";
import { api } from "../../data/index.ts";
import { Button, Dialog, Empty, Options, Pending, Select } from "../../ui/index.ts";
import { ConnectForgeButton } from "./connect-forge-dialog.tsx";
import { useForges } from "./use-forges.ts";

interface Props {
  /** Git URLs to leave out. */
  taken: string[];
  onPick: (url: string) => void;
}

const SHOWN = 50;

function Repositories({ forge, taken, onPick }: Props & { forge: string }): ReactNode {
  const [search, setSearch] = useState("");
  const { data, error, refetch } = useQuery({
    // Not under the forges' own key: a rate limit changes the forge, and must not ask it again.
    queryKey: ["forge-repositories", forge],
    queryFn: ({ signal }) => api.call(forgeApi.repositories, { forge, signal }),
    gcTime: 0,
  });
  if (!data) return <Pending error={error} onRetry={refetch} />;
  const found = data.repositories.filter(({ path, url }) => !taken.includes(url) && hasWords(path, search));
  return (
    <Command
      label="Search the repositories"
      shouldFilter={false}
      vimBindings={false}
      loop
      className="rounded-lg border"
    >
      <Command.Input
        autoFocus
        value={search}
        onValueChange={setSearch}
        placeholder={`Search ${forge}…`}
        className="h-9 w-full border-b bg-transparent px-3 outline-none placeholder:text-muted"
      />
      <Command.List
        label="Repositories"
        hidden={found.length === 0}
        className="max-h-72 scroll-py-1 overflow-y-auto p-1"
      >
        {found.slice(0, SHOWN).map(({ path, url, description, private: hidden }) => (
          <Command.Item
            key={url}
            value={url}
            onSelect={() => onPick(url)}
            className="flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 data-[selected=true]:bg-hover"
          >
            <span className="max-w-full shrink-0 truncate font-medium">{path}</span>
            {hidden && (
              <Lock role="img" aria-hidden={false} aria-label="Private" className="size-3 shrink-0 text-muted" />
            )}
            <span className="truncate text-xs text-muted">{description}</span>
          </Command.Item>
        ))}
      </Command.List>
      <p role="status" className="px-3 py-2 text-xs text-muted empty:hidden">
        {found.length === 0 && "No repository that the token can push to matches. "}
        {found.length > SHOWN && `${found.length - SHOWN} more match. Type to narrow the list. `}
        {data.warning && `${data.warning} `}
        {data.more && "The forge has more than are listed. Any of them can be added by its URL."}
      </p>
    </Command>
  );
}

function Choices(props: Props): ReactNode {
  const { data: forges, error, refetch } = useForges();
  const [chosen, choose] = useState<string>();
  if (!forges) return <Pending error={error} onRetry={refetch} />;
  const forge = (forges.find(({ name }) => name === chosen) ?? forges[0])?.name;
  if (!forge) {
    return (
      <Empty icon={FolderGit2} title="No forge is connected" action={<ConnectForgeButton />}>
        Connect GitHub, GitLab, Gitea or Forgejo to pick from its repositories and open pull requests there.
      </Empty>
    );
  }
  return (
    <div className="space-y-3">
      {forges.length > 1 && (
        <Select aria-label="Forge" value={forge} onChange={({ target }) => choose(target.value)}>
          <Options values={forges.map(({ name }) => name)} />
        </Select>
      )}
      <Repositories key={forge} forge={forge} {...props} />
    </div>
  );
}

export function RepositoryPicker({ taken, onPick, className }: Props & { className?: string }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="ghost" size="sm" icon={ListFilter} className={className} onClick={() => setOpen(true)}>
        Pick from a forge…
      </Button>
      <Dialog
        open={open}
        onClose={() => setOpen(false)}
        title="Pick a repository"
        description="It is reached with the forge's token, and needs no credential of its own."
      >
        <Choices
          taken={taken}
          onPick={(url) => {
            setOpen(false);
            onPick(url);
          }}
        />
      </Dialog>
    </>
  );
}
