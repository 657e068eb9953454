import { plural, type Skill, skillApi } from "@deskhand/protocol";
import { useMutation } from "@tanstack/react-query";
import { FolderUp, KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, keys, useReply } from "../../data/index.ts";
import { Badge, Button, RemoveButton, RowList, toast } from "../../ui/index.ts";
import { choose } from "../files/uploads/picked.ts";
import { SkillDialog } from "./skill-dialog.tsx";
import { uploadSkill } from "./upload.ts";

export function AddSkill(): ReactNode {
  const upload = useMutation({
    mutationFn: uploadSkill,
    onSuccess: ({ name }) => toast.success(`Stored ${name}`),
    onError: toast.error,
  });
  return (
    <Button icon={FolderUp} busy={upload.isPending} onClick={() => choose("folder", upload.mutate)}>
      Add a skill
    </Button>
  );
}

function SkillRow({ skill }: { skill: Skill }): ReactNode {
  const [open, setOpen] = useState(false);
  const secrets = skill.secrets.length;
  return (
    <li className="flex items-center gap-2 py-1 pr-4 pl-2">
      <button
        type="button"
        className="min-w-0 flex-1 rounded-md px-2 py-1.5 text-left hover:bg-hover"
        onClick={() => setOpen(true)}
      >
        <span className="block truncate font-medium">{skill.name}</span>
        <span className="block truncate text-xs text-muted">{skill.description}</span>
      </button>
      {secrets > 0 && (
        <Badge className="max-sm:hidden" icon={KeyRound}>
          {plural(secrets, "secret")}
        </Badge>
      )}
      <Badge>{skill.projects ? plural(skill.projects.length, "project") : "All projects"}</Badge>
      <RemoveButton
        label={`Delete ${skill.name}`}
        description="Its files and secrets are forgotten. Copies that agents have already taken stay in their sandboxes."
        confirmLabel="Delete skill"
        onConfirm={() => api.call(skillApi.remove, { skill: skill.name })}
      />
      <SkillDialog skill={skill} open={open} onClose={() => setOpen(false)} />
    </li>
  );
}

export function SkillList(): ReactNode {
  const skills = useReply(keys.skills, skillApi.list, {});
  return (
    <RowList query={skills} empty="None yet. A skill is a folder with a SKILL.md file in it.">
      {(skill) => <SkillRow key={skill.name} skill={skill} />}
    </RowList>
  );
}
