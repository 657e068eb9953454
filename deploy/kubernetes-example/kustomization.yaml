# An overlay for a managed cluster. Copy this folder to deploy/mine, and edit it. See docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../kubernetes
images:
  - { name: deskhand, newName: registry.example.com/deskhand, newTag: "1" }
configMapGenerator:
  - name: deskhand
    namespace: deskhand
    behavior: merge
    literals:
      - DESKHAND_KUBE_IMAGE=registry.example.com/deskhand-desktop:1
    files:
      - DESKHAND_KUBE_POD=sandbox-pod.yaml
  # For a Postgres with a private authority. Put the authority's certificate in this folder, under this name.
  - name: postgres-authority
    namespace: deskhand
    files:
      - postgres-authority.pem
patches:
  - path: server.yaml
  # Delete this one if Postgres needs no authority of its own, and the generator above with it.
  - path: postgres-authority.yaml
