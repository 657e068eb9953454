# The server's pod. Any field of a Deployment can go here.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: deskhand
  namespace: deskhand
spec:
  template:
    spec:
      nodeSelector:
        # That of the machine which built the image.
        kubernetes.io/arch: amd64
      tolerations:
        - { key: dedicated, value: deskhand, effect: NoSchedule }
      # priorityClassName: high
      # A secret in the namespace deskhand.
      # imagePullSecrets: [{ name: registry }]
      containers:
        - name: deskhand
          resources:
            # GKE Autopilot can lower a limit to its request.
            requests: { cpu: 500m, memory: 2Gi }
