apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
tests:
- name: labelled
  template: template.yaml
  constraint: constraint.yaml
  cases:
  - {name: bare, object: ../../app.yaml, assertions: [{violations: yes}]}
