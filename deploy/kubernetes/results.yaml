# Holds the volume for an hour, so that you can read, edit or copy its runs. See docs/cluster.md.
apiVersion: v1
kind: Pod
metadata:
  name: infercard-results
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile:
      type: RuntimeDefault
  containers:
    - name: infercard
      image: registry.example.com/infercard:1
      command: [sleep, "3600"]
      workingDir: /data
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
      volumeMounts:
        - name: data
          mountPath: /data
        - name: plan
          mountPath: /data/infercard.toml
          subPath: infercard.toml
  volumes:
    - name: data
      persistentVolumeClaim:
        claimName: infercard
    - name: plan
      configMap:
        name: infercard
