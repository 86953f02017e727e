name: a pod that is not selected
spec: {containers: [{name: main, image: i}]}
holds: {/spec/containers/0/securityContext: null}
---
name: every container gets it, in place of its own
labels: {apparmor: default}
annotations: {container.apparmor.security.beta.kubernetes.io/logs: unconfined}
spec:
  initContainers: [{name: prepare, image: i}]
  containers:
  - {name: main, image: i, securityContext: {runAsUser: 7, appArmorProfile: {type: Unconfined}}}
  - {name: logs, image: i}
holds:
  /metadata/annotations/container.apparmor.security.beta.kubernetes.io~1logs: null
  /spec/initContainers/0/securityContext/appArmorProfile/localhostProfile: podfate-default
  /spec/containers/0/securityContext: {runAsUser: 7, appArmorProfile: {type: Localhost, localhostProfile: podfate-default}}
  /spec/containers/1/securityContext/appArmorProfile/localhostProfile: podfate-default
---
name: without override, a container's own applies
settings: {"override: true": "override: false"}
labels: {apparmor: default}
spec:
  containers:
  - {name: main, image: i, securityContext: {appArmorProfile: {type: Unconfined}}}
  - {name: logs, image: i}
holds:
  /spec/containers/0/securityContext/appArmorProfile: {type: Unconfined}
  /spec/containers/1/securityContext/appArmorProfile/localhostProfile: podfate-default
---
name: only the named containers
settings: {"containers: []": "containers: [logs]"}
labels: {apparmor: default}
spec: {containers: [{name: main, image: i}, {name: logs, image: i}]}
holds:
  /spec/containers/0/securityContext: null
  /spec/containers/1/securityContext/appArmorProfile/localhostProfile: podfate-default
---
name: as an annotation
settings: {"useAnnotation: false": "useAnnotation: true"}
labels: {apparmor: default}
spec: {containers: [{name: main, image: i, securityContext: {appArmorProfile: {type: Unconfined}}}]}
holds: {/metadata/annotations/container.apparmor.security.beta.kubernetes.io~1main: localhost/podfate-default}
---
name: Windows has no AppArmor
labels: {apparmor: default}
spec: {os: {name: windows}, containers: [{name: main, image: i}]}
holds: {/spec/containers/0/securityContext: null}
