# End DATABASE_URL with ?sslmode=verify-full&sslrootcert=/etc/deskhand/postgres-authority.pem
apiVersion: apps/v1
kind: Deployment
metadata:
  name: deskhand
  namespace: deskhand
spec:
  template:
    spec:
      containers:
        - name: deskhand
          volumeMounts:
            - { name: postgres-authority, mountPath: /etc/deskhand, readOnly: true }
      volumes:
        - { name: postgres-authority, configMap: { name: postgres-authority } }
