# Gives the server's pod, with its volume and settings, no server to run. See "Back up and restore" in docs/kubernetes.md.
spec:
  template:
    spec:
      containers:
        - name: deskhand
          # A server that crashed has left its process id, which this pod would give out again.
          args: [sh, -c, 'rm -f "$DESKHAND_HOME/server.json"; exec sleep infinity']
          startupProbe: null
          livenessProbe: null
          readinessProbe: null
