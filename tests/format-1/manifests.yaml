apiVersion: v1
kind: Pod
metadata: {name: injected}
spec:
  containers: [{name: app, image: app, env: [{name: MODEL, value: example/model-7b}], envFrom: [{configMapRef: {name: settings}}]}]
---
{apiVersion: v1, kind: Pod, metadata: {name: refused}, spec: {containers: [{name: app, image: app}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: failed}, spec: {containers: [{name: app, image: app}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: privileged}, spec: {hostPID: true, containers: [{name: app, image: app}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: large}, spec: {containers: [{name: app, image: app, resources: {requests: {cpu: '2'}}}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login, annotations: {hint: is example-value}}, stringData: {password: example-value}}
