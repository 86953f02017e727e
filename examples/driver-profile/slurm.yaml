# Users are root in both containers.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: worker
  namespace: hpc
spec:
  serviceName: worker
  selector:
    matchLabels: {role: worker}
  template:
    metadata:
      labels: {role: worker}
    spec:
      containers:
        - name: slurmd  # runs the jobs
          image: registry.example/slurmd:24.05
          resources:
            limits:
              nvidia.com/gpu: 8
          volumeMounts:
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: shm, emptyDir: {medium: Memory}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: login
  namespace: hpc
spec:
  serviceName: login
  selector:
    matchLabels: {role: login}
  template:
    metadata:
      labels: {role: login}
    spec:
      containers:
        - name: sshd
          image: registry.example/sshd:24.05
          securityContext:
            appArmorProfile:  # this container's own choice
              type: Unconfined
