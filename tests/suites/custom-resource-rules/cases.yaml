name: fits
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: fits}
  spec: {min: 1, max: 2}
---
name: message
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: message}
  spec: {min: 3, max: 2}
---
name: no-message
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: no-message}
  spec: {word: x}
---
name: message-expression
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: message-expression}
  spec: {limit: 11}
---
name: message-expression-fails
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: message-expression-fails}
  spec: {fallback: 11}
---
name: reasons
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: reasons}
  spec: {reasons: {a: 1}}
---
name: field-path
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: field-path}
  spec: {paths: {inner: {x: 1}, map: {a.b: 1}}}
---
name: item
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: item}
  spec: {items: [{name: a, size: 11}]}
---
name: map-value
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: map-value}
  spec: {sizes: {a.b: 11}}
---
name: list
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: list}
  spec: {unique: [1, 1]}
---
name: missing-key
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: missing-key}
  spec: {needs: {}}
---
name: blocked-by-type
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: blocked-by-type}
  spec: {min: x, word: x}
---
name: not-blocked-by-minimum
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: not-blocked-by-minimum}
  spec: {min: -1, word: x}
---
name: escaped-fits
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: escaped-fits}
  spec: {escaped: {a-b: 1, namespace: x}}
---
name: escaped
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: escaped}
  spec: {escaped: {a-b: 2, namespace: x}}
---
name: typed-fits
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: typed-fits}
  spec: {typed: {timeout: 1m, at: '2025-01-31T12:00:00Z', day: '2025-01-31', ratio: 1, data: YQ==}}
---
name: typed
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: typed}
  spec: {typed: {timeout: 2h, at: '2019-01-31T12:00:00Z', day: '2019-01-31', ratio: 3, data: YWJj}}
---
name: typed-long-duration
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: typed-long-duration}
  spec: {typed: {timeout: 1d}}
---
name: int-or-string-fits
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: int-or-string-fits}
  spec: {share: 50%}
---
name: int-or-string
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: int-or-string}
  spec: {share: 101}
---
name: null-is-absent
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: null-is-absent}
  spec: {optional: {maybe: null}}
---
name: null-is-skipped
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: null-is-skipped}
  spec: {nothing: null}
---
name: default-is-seen
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: default-is-seen}
  spec: {defaulted: {}}
---
name: optional-old-on-create
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: optional-old-on-create}
  spec: {grows: 20}
---
name: transition-on-create
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: transition-on-create}
  spec: {fixed: a}
---
name: root-rule-refuses
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: root-rule-refuses}
  spec: {}
---
name: update-immutable
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: update-immutable}
  spec: {fixed: a}
update: {/spec/fixed: b}
---
name: update-same
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: update-same}
  spec: {fixed: a}
update: {/spec/min: 0}
---
name: update-set-later
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: update-set-later}
  spec: {}
update: {/spec/fixed: b}
---
name: update-unset
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: update-unset}
  spec: {fixed: a}
update: {/spec/fixed: null}
---
name: update-optional-old
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: update-optional-old}
  spec: {grows: 5}
update: {/spec/grows: 4}
---
name: update-keyed-item
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: update-keyed-item}
  spec: {items: [{name: a, size: 2}, {name: b, size: 5}]}
update: {/spec/items: [{name: b, size: 4}, {name: a, size: 3}]}
---
name: update-set-reordered
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: update-set-reordered}
  spec: {zones: [a, b]}
update: {/spec/zones: [b, a]}
---
name: update-set-changed
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: update-set-changed}
  spec: {zones: [a, b]}
update: {/spec/zones: [b, c]}
---
name: update-list-reordered
object:
  apiVersion: example.org/v1
  kind: Gadget
  metadata: {name: update-list-reordered}
  spec: {steps: [a, b]}
update: {/spec/steps: [b, a]}
