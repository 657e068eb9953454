# Deskhand on Kubernetes. See docs/kubernetes.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - sandboxes.yaml
  - orchestrator.yaml
configMapGenerator:
  - name: deskhand
    namespace: deskhand
    literals:
      - DESKHAND_RUNTIME=kubernetes
      - DESKHAND_KUBE_NAMESPACE=deskhand-sandboxes
      - DESKHAND_KUBE_IMAGE=deskhand-desktop
