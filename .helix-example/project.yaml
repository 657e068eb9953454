# The usual settings of a project; the manual lists them all.
# Only `metadata.name` is required, and a key that is left out keeps its value.
#
#   deskhand apply -f project.yaml
apiVersion: helix.ml/v1alpha1
kind: Project
metadata:
  name: fair-share
spec:
  description: A small web app that splits a restaurant bill
  technologies: [Node.js, HTML, CSS]
  # These go into every prompt.
  guidelines: |
    Keep amounts in whole cents.
    Add no dependencies.
    Run `npm test` before each commit.

  # HTTPS, SSH or a path on the server. For just one, `repository:` takes the same keys.
  # repositories:
  #   - url: git@git.example.com:you/fair-share.git
  #     default_branch: main
  #     primary: true

  startup:
    # Used while the `helix-specs` branch has no `.helix/startup.sh`.
    script: |
      if [ -f startup.sh ]; then bash startup.sh; fi
    # How long the first turn may wait for the script.
    hold_seconds: 0

  agent:
    runtime: opencode
    # A provider from Settings → Models, and one of its models. Without them, the first connected one is used.
    # provider: anthropic
    # model: claude-sonnet-4-5
    display:
      resolution: 1600x1000

  sandbox:
    cpus: 2
    memory_mb: 4096
    disk_mb: 20480
    idle_minutes: 30
    # For any other host: `ask` a person, refuse it (`allowlist`), or let it pass (`open`).
    network: ask
    # Package and container registries.
    allow_registries: true
    # Beside the registries: `host`, `host:port` or `*.domain`.
    allowed_hosts:
      - developer.mozilla.org
    # The agent can read these, so put no secret here.
    variables:
      PORT: "3000"
    # Written into the primary checkout, and kept out of git.
    files:
      .env: |
        NODE_ENV=development

  # Replacements for the built-in prompts: context, planning, implementing, interrupted or conflict.
  # prompts:
  #   planning: |
  #     Write the plan as three short files, and change no code.

  kanban:
    wip_limits:
      planning: 3
      implementation: 3
      review: 5
  auto_start_backlog_tasks: false

  # Added to the backlog once.
  tasks:
    - title: Fix the failing test
      description: Run `npm test`, find the cause, and fix it.
      skip_plan: true
    - title: Let each guest pay for what they ordered
      description: Dishes can be shared. The tip follows each guest's part of the subtotal.
