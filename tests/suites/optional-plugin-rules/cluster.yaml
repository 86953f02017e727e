apiVersion: v1
kind: Namespace
metadata: {name: plain}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-spaces, annotations: {scheduler.alpha.kubernetes.io/node-selector: ' a = b , c=d'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-empty, annotations: {scheduler.alpha.kubernetes.io/node-selector: ''}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-novalue, annotations: {scheduler.alpha.kubernetes.io/node-selector: a=}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-badkey, annotations: {scheduler.alpha.kubernetes.io/node-selector: a b=c}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-badvalue, annotations: {scheduler.alpha.kubernetes.io/node-selector: a=b c}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-double, annotations: {scheduler.alpha.kubernetes.io/node-selector: a==b}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-negated, annotations: {scheduler.alpha.kubernetes.io/node-selector: a!=b}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-trailing, annotations: {scheduler.alpha.kubernetes.io/node-selector: 'a=b,'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-twice, annotations: {scheduler.alpha.kubernetes.io/node-selector: 'a=b,a=c'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-long, annotations: {scheduler.alpha.kubernetes.io/node-selector: a=vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-prefix, annotations: {scheduler.alpha.kubernetes.io/node-selector: A_/b=c}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-slashes, annotations: {scheduler.alpha.kubernetes.io/node-selector: a/b/c=d}}
---
apiVersion: v1
kind: Namespace
metadata: {name: sel-nokey, annotations: {scheduler.alpha.kubernetes.io/node-selector: =a}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-default, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key":"a","value":"b","effect":"NoSchedule"}]'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-empty, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '', scheduler.alpha.kubernetes.io/tolerationsWhitelist: ''}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-emptylist, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[]', scheduler.alpha.kubernetes.io/tolerationsWhitelist: '[]'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-broken, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-notlist, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '{"key":"a"}'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-word, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: gpu}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-brokenlist, annotations: {scheduler.alpha.kubernetes.io/tolerationsWhitelist: nope}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-narrow, annotations: {scheduler.alpha.kubernetes.io/tolerationsWhitelist: '[{"key":"a","operator":"Exists"}]'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-wide, annotations: {scheduler.alpha.kubernetes.io/tolerationsWhitelist: '[{"operator":"Exists","effect":"NoExecute"},{"key":"a","value":"b"}]'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-seconds, annotations: {scheduler.alpha.kubernetes.io/tolerationsWhitelist: '[{"operator":"Exists","effect":"NoExecute","tolerationSeconds":300}]'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-clash, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key":"z","operator":"Exists"}]', scheduler.alpha.kubernetes.io/tolerationsWhitelist: '[{"operator":"Exists","effect":"NoExecute"}]'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-cased, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"Key":"a","Operator":"Exists","other":1}]'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-null, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: 'null', scheduler.alpha.kubernetes.io/tolerationsWhitelist: 'null'}}
---
apiVersion: v1
kind: Namespace
metadata: {name: tol-invalid, annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key":"a","operator":"exists"}]'}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: creator, namespace: plain}
rules: [{verbs: [create, update], apiGroups: [''], resources: [configmaps]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: creator, namespace: plain}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: creator}
subjects: [{kind: User, name: creator}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: deleter, namespace: plain}
rules: [{verbs: [create, update, delete], apiGroups: [''], resources: [configmaps]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: deleter, namespace: plain}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deleter}
subjects: [{kind: User, name: deleter}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: finalizer, namespace: plain}
rules: [{verbs: [create], apiGroups: [''], resources: [configmaps]}, {verbs: [update], apiGroups: [apps], resources: [deployments/finalizers], resourceNames: [web]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: finalizer, namespace: plain}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: finalizer}
subjects: [{kind: User, name: finalizer}]
