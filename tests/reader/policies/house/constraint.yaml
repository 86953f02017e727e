apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Labelled
metadata: {name: all}
