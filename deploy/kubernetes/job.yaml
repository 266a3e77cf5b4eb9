# Measures one release, and fails if it is worse than the last that passed. See docs/cluster.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: infercard # one name, so that two never measure at once
spec:
  activeDeadlineSeconds: 14400
  backoffLimit: 2
  # A pod is replaced only once it has ended, and so has let go of its run.
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - action: Ignore # evicted or pre-empted: the next pod resumes
        onPodConditions:
          - type: DisruptionTarget
      - action: FailJob # cannot be judged, or worse: another try would change nothing
        onExitCodes:
          operator: In
          values: [2, 3]
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      enableServiceLinks: false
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
          command:
            - sh
            - -euc
            - |
              # The Job's first pod notes the time. Its later pods continue the run begun since, and never an older one.
              began=jobs/${JOB_UID:?}
              mkdir -p jobs
              [ -s "$began" ] || date -u +%Y-%m-%dT%H:%M:%SZ >"$began"
              since=$(cat "$began")

              # An eviction signals only the shell, which passes it on and waits for the work to be saved.
              infercard collect --since "$since" &
              trap 'kill $!; wait $!; exit 130' TERM
              wait $!

              exec infercard compare release@previous release@latest --fail-if-worse 5%
          workingDir: /data
          env:
            - name: HOME # keeps the salt, the spend ledger and the cache on the volume
              value: /data
            - name: JOB_UID
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
            - name: INFERCARD_API_KEY
              valueFrom:
                secretKeyRef:
                  name: infercard
                  key: api-key
                  optional: true
          resources: # no CPU limit, since a throttled client would time its own pauses
            requests:
              cpu: "2"
              memory: 2Gi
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
