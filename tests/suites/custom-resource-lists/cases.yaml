name: sets-in-another-order
object:
  apiVersion: example.org/v1
  kind: Bag
  metadata: {name: sets-in-another-order, namespace: default}
  sets: {a: [x, w], b: [w, x], plain: [w, x]}
---
name: sets-that-overlap
object:
  apiVersion: example.org/v1
  kind: Bag
  metadata: {name: sets-that-overlap, namespace: default}
  sets: {a: [x, w], b: [z, w], plain: [x, w]}
---
name: a-list-that-repeats
object:
  apiVersion: example.org/v1
  kind: Bag
  metadata: {name: a-list-that-repeats, namespace: default}
  sets: {a: [x, w], b: [x], plain: [x, x]}
---
name: self-added-to-twice
object:
  apiVersion: example.org/v1
  kind: Bag
  metadata: {name: self-added-to-twice, namespace: default}
  own: [x, w]
---
name: keyed-in-another-order
object:
  apiVersion: example.org/v1
  kind: Bag
  metadata: {name: keyed-in-another-order, namespace: default}
  keyed:
    lists:
    - [{name: a, namespace: m, size: 1}, {name: b, namespace: m, size: 2}]
    - [{name: b, namespace: m, size: 2}, {name: a, namespace: m, size: 1}]
---
name: keyed-with-a-new-value
object:
  apiVersion: example.org/v1
  kind: Bag
  metadata: {name: keyed-with-a-new-value, namespace: default}
  keyed:
    lists:
    - [{name: a, namespace: m, size: 1}, {name: b, namespace: m, size: 2}]
    - [{name: b, namespace: m, size: 2}, {name: a, namespace: m, size: 3}]
---
name: keyed-with-a-new-key
object:
  apiVersion: example.org/v1
  kind: Bag
  metadata: {name: keyed-with-a-new-key, namespace: default}
  keyed:
    lists:
    - [{name: a, namespace: m, size: 1}]
    - [{name: c, namespace: m, size: 2}, {name: d, namespace: m, size: 3}]
---
name: keys-that-differ-in-a-reserved-word
object:
  apiVersion: example.org/v1
  kind: Bag
  metadata: {name: keys-that-differ-in-a-reserved-word, namespace: default}
  keyed:
    lists:
    - [{name: a, namespace: m, size: 1}, {name: a, namespace: o, size: 2}]
    - [{name: a, namespace: m, size: 1}, {name: a, namespace: o, size: 2}]
---
name: old-self-keeps-its-order
object:
  apiVersion: example.org/v1
  kind: Bag
  metadata: {name: old-self-keeps-its-order, namespace: default}
  ordered: [x, w]
update: {/ordered: [w, x]}
