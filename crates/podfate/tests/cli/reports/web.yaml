apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: ml}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: registry.example/web:1
