apiVersion: v1
kind: Pod
metadata:
  name: trainer
  namespace: training
  annotations:
    container.apparmor.security.beta.kubernetes.io/trainer: unconfined
spec:
  restartPolicy: Never
  containers:
  - name: trainer
    image: registry.example/trainer:1
    securityContext:
      capabilities: {add: [SYS_ADMIN]}
    volumeMounts:
    - {name: fuse, mountPath: /dev/fuse}
  volumes:
  - name: fuse
    hostPath: {path: /dev/fuse}
