apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: protected, namespace: dev, labels: {classification: protected-b}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: plain, namespace: dev}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
