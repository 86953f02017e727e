apiVersion: v2
name: podfate
description: An admission webhook that enforces the policies that podfate checks
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.24.0-0"
