apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: a, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}
provisioner: example.org/disk
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: b, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}
provisioner: example.org/disk
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: a, annotations: {ingressclass.kubernetes.io/is-default-class: 'true'}}
spec: {controller: example.org/web}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: b, annotations: {ingressclass.kubernetes.io/is-default-class: 'true'}}
spec: {controller: example.org/web}
