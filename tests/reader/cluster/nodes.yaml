apiVersion: v1
kind: Node
metadata: {name: gpu-1, labels: {pool: gpu}}
status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110}}
