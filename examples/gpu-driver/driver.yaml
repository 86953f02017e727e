apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nvidia-driver
  namespace: gpu-operator
spec:
  selector:
    matchLabels: {app: nvidia-driver}
  template:
    metadata:
      labels: {app: nvidia-driver}
    spec:
      serviceAccountName: nvidia-driver
      hostPID: true
      nodeSelector: {nvidia.com/gpu.present: "true"}
      containers:
      - name: driver
        image: registry.example/driver:550
        securityContext:
          privileged: true
        volumeMounts:
        - {name: run-nvidia, mountPath: /run/nvidia}
      volumes:
      - name: run-nvidia
        hostPath: {path: /run/nvidia}
