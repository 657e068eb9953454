# Each sandbox's pod. Every key is optional, and docs/kubernetes.md lists them.
nodeSelector:
  # That of the machine which built the image.
  kubernetes.io/arch: amd64
tolerations:
  - { key: dedicated, value: deskhand, effect: NoSchedule }
labels:
  app.kubernetes.io/part-of: deskhand
# priorityClassName: low
# A secret in the namespace deskhand-sandboxes.
# imagePullSecrets: [{ name: registry }]
# GKE Autopilot lowers the limit of scratch space to its request.
# requests: { ephemeral-storage: 10Gi }
