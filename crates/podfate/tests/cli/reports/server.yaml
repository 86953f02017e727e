apiVersion: apps/v1
kind: Deployment
metadata: {name: server, namespace: ml}
spec:
  selector:
    matchLabels: {app: server}
  template:
    metadata:
      labels: {app: server}
    spec:
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      containers:
      - name: server
        image: registry.example/server:2
        resources:
          limits:
            nvidia.com/gpu: 8
