apiVersion: apps/v1
kind: StatefulSet
metadata: {name: notebook, namespace: dev}
spec:
  serviceName: notebook
  selector:
    matchLabels: {app: notebook}
  template:
    metadata:
      labels: {app: notebook, notebook.example.org/protected-b: "true"}
    spec:
      containers:
      - name: notebook
        image: registry.example/jupyter:1
        volumeMounts:
        - {name: workspace, mountPath: /home/jovyan}
      volumes:
      - name: workspace
        persistentVolumeClaim: {claimName: workspace}
