import { GroupRule } from "@deskhand/protocol";
import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { useProjects } from "../../data/index.ts";
import { Button, IconButton, Input, Options, Select } from "../../ui/index.ts";

const ROLES = { viewer: "Viewer", member: "Member", maintainer: "Maintainer", admin: "Administrator" };

export function GroupRules({
  rules,
  onChange,
}: {
  rules: GroupRule[];
  onChange: (rules: GroupRule[]) => void;
}): ReactNode {
  const projects = useProjects().data?.map(({ name }) => name) ?? [];
  const withRole = (rule: Omit<GroupRule, "role">, role: GroupRule["role"]): GroupRule => ({
    ...{ group: rule.group, role },
    project: role === "admin" ? undefined : (rule.project ?? projects[0]),
  });
  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="font-medium">Groups</legend>
      <p className="text-xs text-muted">These are applied at each sign-in. A role that was given by hand stays.</p>
      {rules.map((rule, index) => {
        const change = (changed: GroupRule) => onChange(rules.with(index, changed));
        return (
          <div key={index} className="flex flex-wrap items-center gap-2 sm:flex-nowrap">
            <Input
              required
              aria-label={`Group ${index + 1}`}
              placeholder="Group"
              className="sm:flex-1"
              value={rule.group}
              onChange={({ target }) => change({ ...rule, group: target.value })}
            />
            <Select
              aria-label={`Role ${index + 1}`}
              className="min-w-0 flex-1"
              value={rule.role}
              onChange={({ target }) => change(withRole(rule, GroupRule.shape.role.parse(target.value)))}
            >
              <Options
                values={projects.length > 0 ? GroupRule.shape.role.options : ["admin" as const]}
                label={(role) => ROLES[role]}
              />
            </Select>
            <Select
              aria-label={`Project ${index + 1}`}
              className="min-w-0 flex-1"
              disabled={rule.role === "admin"}
              value={rule.project ?? ""}
              onChange={({ target }) => change({ ...rule, project: target.value })}
            >
              {rule.role === "admin" ? <option value="">Every project</option> : <Options values={projects} />}
            </Select>
            <IconButton
              icon={X}
              label={`Remove rule ${index + 1}`}
              onClick={() => onChange(rules.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <Button
        size="sm"
        icon={Plus}
        onClick={() => onChange([...rules, withRole({ group: "" }, projects.length > 0 ? "member" : "admin")])}
      >
        Add a group
      </Button>
    </fieldset>
  );
}
