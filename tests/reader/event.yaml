apiVersion: v1
kind: Event
metadata: {name: train.1, namespace: default}
involvedObject: {apiVersion: batch/v1, kind: Job, name: train, namespace: default}
type: Warning
reason: FailedCreate
message: 'Error creating: pods "train-" is forbidden: error looking up service account default/runner: serviceaccount "runner" not found'
