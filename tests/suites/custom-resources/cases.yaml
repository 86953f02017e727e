name: empty
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: empty}
  spec: {}
---
name: unknown-field
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: unknown-field}
  spec: {sizee: 1}
---
name: unknown-nested
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: unknown-nested}
  spec: {parts: [{name: a, colour: red}], tls: {enabld: true}, zzz: {a: 1}}
---
name: unknown-in-map-value
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: unknown-in-map-value}
  spec: {roles: {a: {count: 1, cuont: 2}}}
---
name: unknown-under-bare-object
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: unknown-under-bare-object}
  spec: {bare: {a: 1}}
---
name: unknown-preserved
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: unknown-preserved}
  spec: {free: {a: {b: [1, null]}, c: null, known: {x: 1}}}
---
name: unknown-below-preserved
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: unknown-below-preserved}
  spec: {free: {known: {"y": 1}}}
---
name: unknown-in-preserved-list
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: unknown-in-preserved-list}
  spec: {freeList: [{a: 1, known: {"y": 1}}]}
---
name: unknown-under-wrong-type
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: unknown-under-wrong-type}
  spec: {title: {a: 1}}
---
name: null-dropped
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: null-dropped}
  spec: {title: null, tls: null, labels: {a: null}}
---
name: null-kept
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: null-kept}
  spec: {maybe: null}
---
name: null-item
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: null-item}
  spec: {tags: [a, null]}
---
name: null-defaulted
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: null-defaulted}
  spec: {mode: null, weights: [null, 2], roles: {a: null}}
---
name: defaults-nested
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: defaults-nested}
  spec: {tls: {}, parts: [{name: a}], roles: {a: {}}}
---
name: type-string-given-number
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-string-given-number}
  spec: {title: 5}
---
name: type-string-given-bool
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-string-given-bool}
  spec: {title: true}
---
name: type-string-given-list
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-string-given-list}
  spec: {title: [a]}
---
name: type-integer-given-string
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-integer-given-string}
  spec: {size: '3'}
---
name: type-integer-given-fraction
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-integer-given-fraction}
  spec: {count: 1.5}
---
name: type-int32-given-fraction
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-int32-given-fraction}
  spec: {size: 1.5}
---
name: type-int32-given-bool
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-int32-given-bool}
  spec: {size: true}
---
name: type-int32-too-large
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-int32-too-large}
  spec: {wide: 3000000000}
---
name: type-number-given-integer
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-number-given-integer}
  spec: {ratio: 1}
---
name: type-number-given-string
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-number-given-string}
  spec: {ratio: x}
---
name: type-boolean-given-string
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-boolean-given-string}
  spec: {tls: {enabled: 'true'}}
---
name: type-list-given-map
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-list-given-map}
  spec: {tags: {}}
---
name: type-list-given-string
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-list-given-string}
  spec: {tags: a}
---
name: type-object-given-list
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-object-given-list}
  spec: {tls: []}
---
name: type-map-value
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-map-value}
  spec: {labels: {a.b/c: 1}}
---
name: type-format-given-number
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-format-given-number}
  spec: {formats: {date-time: 5}}
---
name: type-format-given-list
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: type-format-given-list}
  spec: {formats: {date-time: [a]}}
---
name: int-or-string-fits
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: int-or-string-fits}
  spec: {port: http, memory: 5}
---
name: int-or-string-given-bool
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: int-or-string-given-bool}
  spec: {port: true}
---
name: int-or-string-given-fraction
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: int-or-string-given-fraction}
  spec: {memory: 0.5}
---
name: int-or-string-pattern
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: int-or-string-pattern}
  spec: {memory: 5GB}
---
name: required-missing
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: required-missing}
  spec: {parts: [{}]}
---
name: enum-string
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: enum-string}
  spec: {mode: turbo}
---
name: enum-integer
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: enum-integer}
  spec: {level: 4}
---
name: enum-integer-fits
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: enum-integer-fits}
  spec: {level: 2}
---
name: enum-wrong-type
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: enum-wrong-type}
  spec: {mode: true}
---
name: enum-nullable-null
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: enum-nullable-null}
  spec: {choice: null}
---
name: minimum
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: minimum}
  spec: {size: 0}
---
name: maximum
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: maximum}
  spec: {size: 11}
---
name: exclusive-minimum
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: exclusive-minimum}
  spec: {ratio: 0}
---
name: exclusive-maximum
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: exclusive-maximum}
  spec: {ratio: 2.5}
---
name: large-maximum
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: large-maximum}
  spec: {count: 20000000}
---
name: large-float
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: large-float}
  spec: {amount: 30000000.5}
---
name: multiple-of
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: multiple-of}
  spec: {count: 7}
---
name: multiple-of-fraction
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: multiple-of-fraction}
  spec: {amount: 0.35}
---
name: multiple-of-fraction-fits
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: multiple-of-fraction-fits}
  spec: {amount: 0.3}
---
name: too-long
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: too-long}
  spec: {title: abcdefghi}
---
name: too-long-counts-characters
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: too-long-counts-characters}
  spec: {title: éééééééé}
---
name: too-short
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: too-short}
  spec: {title: ''}
---
name: pattern
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: pattern}
  spec: {code: ABC}
---
name: too-many-items
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: too-many-items}
  spec: {tags: [a, b, c, d, e]}
---
name: too-few-items
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: too-few-items}
  spec: {parts: []}
---
name: too-many-properties
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: too-many-properties}
  spec: {labels: {a: x, b: x, c: x}}
---
name: too-few-properties
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: too-few-properties}
  spec: {roles: {}}
---
name: too-many-properties-and-wrong-type
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: too-many-properties-and-wrong-type}
  spec: {labels: {a: 1, b: x, c: x}}
---
name: one-item-at-most
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: one-item-at-most}
  spec: {single: [a, b]}
---
name: one-byte-at-most
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: one-byte-at-most}
  spec: {letter: ab}
---
name: set-duplicate
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: set-duplicate}
  spec: {tags: [a, a, a, b]}
---
name: set-duplicate-number
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: set-duplicate-number}
  spec: {weights: [1, 1]}
---
name: map-duplicate
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: map-duplicate}
  spec: {parts: [{name: a}, {name: a, size: 2}]}
---
name: map-duplicate-by-default
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: map-duplicate-by-default}
  spec: {ports: [{port: 1}, {port: 1, protocol: TCP}, {port: 1, protocol: UDP}]}
---
name: map-duplicate-in-map-value
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: map-duplicate-in-map-value}
  spec: {roles: {a: {tags: [x, x]}}}
---
name: map-item-no-object
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: map-item-no-object}
  spec: {parts: [a]}
---
name: one-of-none
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: one-of-none}
  spec: {source: {}}
---
name: one-of-both
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: one-of-both}
  spec: {source: {git: a, oci: b}}
---
name: one-of-fits
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: one-of-fits}
  spec: {source: {git: a}}
---
name: one-of-best-failure
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: one-of-best-failure}
  spec: {source: {oci: b, tag: ''}}
---
name: any-of-none
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: any-of-none}
  spec: {address: x}
---
name: any-of-fits
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: any-of-fits}
  spec: {address: '::1'}
---
name: all-of-some
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: all-of-some}
  spec: {even: 3}
---
name: all-of-none
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: all-of-none}
  spec: {even: 101}
---
name: not
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: not}
  spec: {name: admin}
---
name: embedded-fits
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: embedded-fits}
  spec: {template: {apiVersion: v1, kind: Pod, metadata: {name: a, labels: {}}, spec: {x: 1}}}
---
name: embedded-no-kind
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: embedded-no-kind}
  spec: {template: {metadata: {}}}
---
name: embedded-bad-kind
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: embedded-bad-kind}
  spec: {template: {apiVersion: a/b/c, kind: a_b}}
---
name: embedded-empty-kind
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: embedded-empty-kind}
  spec: {template: {apiVersion: '', kind: ''}}
---
name: embedded-kind-no-string
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: embedded-kind-no-string}
  spec: {template: {apiVersion: v1, kind: 1}}
---
name: embedded-unknown-metadata
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: embedded-unknown-metadata}
  spec: {template: {apiVersion: v1, kind: Pod, metadata: {lables: {}}}}
---
name: embedded-bad-label
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: embedded-bad-label}
  spec: {template: {apiVersion: v1, kind: Pod, metadata: {name: A_b, labels: {a: -x}}}}
---
name: embedded-bad-name
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: embedded-bad-name}
  spec: {template: {apiVersion: v1, kind: Pod, metadata: {name: a/b}}}
---
name: scale-negative
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: scale-negative}
  spec: {replicas: -1}
---
name: scale-too-large
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: scale-too-large}
  spec: {replicas: 3000000000}
---
name: scale-no-number
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: scale-no-number}
  spec: {replicas: x}
---
name: several
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: several}
  spec: {size: 0, title: '', mode: x, parts: [{}]}
---
name: formats-fit
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: formats-fit}
  spec: {formats: {date-time: '2025-01-31t12:00:00.5+01:00', date: '2024-02-29', duration: 3 days, byte: YQ==, uri: /a, email: A <a@example.org>, hostname: a.example.org, ipv4: 010.0.0.1, ipv6: '::ffff:1.2.3.4', cidr: 10.0.0.1/8, mac: 00-00-5e-00-53-01, uuid: 0123456789ABCDEF0123456789abcdef, uuid4: 01234567-89ab-4def-8123-456789abcdef, hexcolor: fff, other: anything}}
---
name: formats-fail
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: formats-fail}
  spec: {formats: {date-time: '2025-01-31 12:00:00Z', date: '2025-02-29', duration: soon, byte: YQ, uri: example.org/a, email: a, hostname: a_b, ipv4: 1.2.3, ipv6: 1.2.3.4, cidr: 10.0.0.0/33, mac: '00:00', uuid: '0123', uuid4: 01234567-89ab-3def-8123-456789abcdef, hexcolor: '#ffff'}}
---
name: formats-empty
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: formats-empty}
  spec: {formats: {date-time: '', date: '', duration: '', byte: '', uri: '', email: '', hostname: '', ipv4: '', cidr: ''}}
---
name: formats-edges
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: formats-edges}
  spec: {formats: {duration: '0', uri: 'mailto:a', hostname: a-b-c, date-time: '2025-01-31T24:00:00Z', ipv4: '::ffff:1.2.3.4', cidr: '::/129'}}
---
name: formats-names
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: formats-names}
  spec: {formats: {k8s-short-name: A, k8s-long-name: a..b}}
---
name: no-spec
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: no-spec}
---
name: unknown-top-level
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: unknown-top-level}
  spec: {}
  extra: 1
---
name: unknown-metadata
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: unknown-metadata, lables: {a: b}}
  spec: {zzz: 1}
---
name: label-no-string
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: label-no-string, labels: {a: 1}}
  spec: {}
---
name: bad-label
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: bad-label, labels: {a: -x}}
  spec: {size: 0}
---
name: status-dropped
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: status-dropped}
  spec: {}
  status: {ready: wrong}
---
name: status-unknown
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: status-unknown}
  spec: {}
  status: {zzz: 1}
---
name: name-longer-than-the-schema-allows-it-to-be
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: name-longer-than-the-schema-allows-it-to-be}
  spec: {}
---
name: finalizer-without-domain
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: finalizer-without-domain, finalizers: [cleanup, example.org, example.org/fine, orphan]}
  spec: {}
---
name: deprecated
object:
  apiVersion: example.org/v1beta1
  kind: Widget
  metadata: {name: deprecated}
  spec: {}
---
name: deprecated-and-invalid
object:
  apiVersion: example.org/v1beta1
  kind: Widget
  metadata: {name: deprecated-and-invalid}
  spec: 5
---
name: deprecated-with-text
object:
  apiVersion: example.org/v1alpha1
  kind: Widget
  metadata: {name: deprecated-with-text}
  spec: {}
---
name: update-fits
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: update-fits}
  spec: {size: 1}
update: {/spec/size: 2}
---
name: update-invalid
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: update-invalid}
  spec: {size: 1}
update: {/spec/size: 0}
---
name: update-status-ignored
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: update-status-ignored}
  spec: {}
update: {/status: {ready: wrong}}
---
name: update-duplicate
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: update-duplicate}
  spec: {tags: [a]}
update: {/spec/tags/-: a}
---
name: update-labels
object:
  apiVersion: example.org/v1
  kind: Widget
  metadata: {name: update-labels}
  spec: {}
update: {/metadata/labels: {a: b}}
