# Gives the server's pod, with its volume and settings, no server to run. See "Back up and restore" in docs/kubernetes.md.
spec:
  template:
    spec:
      containers:
        - name: deskhand
          args: [sleep, infinity]
          startupProbe: null
          livenessProbe: null
          readinessProbe: null
