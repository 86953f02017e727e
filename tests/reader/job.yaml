apiVersion: batch/v1
kind: Job
metadata: {name: train, namespace: default}
spec:
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: runner
      containers: [{name: app, image: "app:1"}]
