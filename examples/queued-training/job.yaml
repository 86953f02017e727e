apiVersion: batch/v1
kind: Job
metadata:
  name: pretrain
  namespace: speech
  labels:
    kueue.x-k8s.io/queue-name: training
    # kueue.x-k8s.io/priority-class: deadline
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: trainer
        image: registry.example/pretrain:3
        resources:
          requests:
            cpu: "96"
            memory: 768Gi
            ephemeral-storage: 200Gi
          limits:
            nvidia.com/gpu: 8
        volumeMounts: [{name: shm, mountPath: /dev/shm}]
      volumes: [{name: shm, emptyDir: {medium: Memory}}]
