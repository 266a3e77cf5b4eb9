# What lasts from one release to the next. See docs/cluster.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: infercard
data:
  infercard.toml: |
    profiles = ["chat-128-128"]
    users = [8, 32]
    repeats = 3

    [attach.release]
    url = "http://llm:8000"                        # your Service, or its router
    metrics = "http://llm-replicas:8000/metrics"   # the headless Service below
---
# Its name resolves to the address of each replica that is ready.
apiVersion: v1
kind: Service
metadata:
  name: llm-replicas
spec:
  clusterIP: None
  selector:
    app: llm # the label of your model server's pods
  ports:
    - name: metrics
      port: 8000
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: infercard
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
