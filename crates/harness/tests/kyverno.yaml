# Pods, and Kyverno policies that tell them apart. `|` and `^` belong to the grammar, so policies are written with
# OR for a pattern's `|`, ELSE for `||`, and SOME for the existence anchor.
pod:
  apiVersion: v1
  kind: Pod
  metadata:
    namespace: ml|web
    labels?85: {team?80: vision|nlp|ops, tier?50: gpu|cpu}
    annotations?40: {owner: ann@example.com|bob}
  spec:
    hostNetwork?25: {$one: [true, false]}
    terminationGracePeriodSeconds?60: $0..90
    nodeSelector?40: {pool: a100|general}
    volumes?50: {$some: [{name: scratch, emptyDir: {}}, {name: disk, hostPath: {path: /data|/var/run}}, {name: conf, configMap: {name: conf}}]}
    initContainers?25: [$container]
    containers: {$many: $container}
container:
  name: {$new: app}
  image: nginx|nginx:latest|registry.example/ml/train:1.2|registry.example/web:2|ghcr.io/org/tool:v1
  env?40: {$some: [{name: MODE, value: fast|safe}, {name: DEBUG, value: "1"}]}
  ports?40: [{containerPort: $70..110}]
  resources?75: {limits?80: {memory?85: 512Mi|1Gi|4Gi, cpu?60: 500m|1|2}}
  securityContext?60: {privileged?40: {$one: [true, false]}, runAsUser?50: {$one: [0, 1000]}}

validating:
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
    - $all: [$scope, {validate: {message: "No.", $one: [{pattern: $pattern}, {pattern: $pattern}, {anyPattern: [$pattern, $pattern]}, {deny: {conditions: $conditions}}, {foreach: [$each]}]}}]
scope:
  name: rule
  match: {any: [{resources: {kinds: [Pod], namespaces?20: [ml|w*], selector?15: {matchLabels: {team: vision|*}}}}]}
  exclude?15: {any: [{resources: {names: [pod-1*]}}]}
  preconditions?25: $conditions
pattern:
  $one:
  - metadata: {labels: {team: "?*|vision OR nlp|!ops|v*"}}
  - metadata: {=(annotations): {=(owner): "*@example.com"}}
  - {metadata: {labels: {(tier): gpu}}, spec: {nodeSelector: {pool: a100}}}
  - spec: {=(hostNetwork): false, =(terminationGracePeriodSeconds)?50: "<60|10-50|>=30 & <80|20!-70"}
  - spec: {=(volumes): [{$one: [{X(hostPath): "null"}, {=(hostPath): {path: "!/var/*"}}]}]}
  - spec: {containers: [$containerPattern]}
  - spec: {containers: [$containerPattern], =(initContainers): [$containerPattern]}
  - spec: {SOME(containers): [$containerFields]}
containerPattern: {$all: [$containerFields, {$one: [{}, {(image): registry.example/*|*:latest}, {<(name): app*}]}]}
containerFields:
  $one:
  - {resources: {limits: {memory: "<=1Gi|?*|>512Mi"}}}
  - {=(resources): {=(limits): {=(cpu): "<2|500m-1"}}}
  - {=(securityContext): {=(privileged): "false", =(runAsUser)?50: ">0"}}
  - {=(ports): [{containerPort: ">=90|80-100"}]}
  - {=(env): [{(name): MODE, value: safe}]}
conditions: {$one: [{any: {$many: $condition}}, {all: {$many: $condition}}]}
condition:
  $one:
  - {key: "{{ request.object.metadata.labels.team ELSE '' }}", operator: Equals|NotEquals, value: vision|n*}
  - {key: "{{ request.object.metadata.labels.tier }}", operator: Equals|NotEquals, value: gpu}
  - {key: "{{ length(request.object.spec.containers) }}", operator: $order, value: $1..3}
  - {key: "{{ request.object.spec.containers[].image }}", operator: AnyIn|AllIn|AnyNotIn|AllNotIn, value: {$some: [nginx, registry.example/*, "*:v1"]}}
  - {key: "{{ images.containers.*.registry }}", operator: AnyIn|AnyNotIn, value: [docker.io|ghcr.io]}
  - {key: "{{ sum(request.object.spec.containers[].resources.limits.memory ELSE ['0']) }}", operator: $order, value: 1Gi|4Gi}
order: GreaterThan|GreaterThanOrEquals|LessThan|LessThanOrEquals
each:
  list: request.object.spec.containers|request.object.spec.[containers, initContainers][]
  preconditions?30: {all: [$elementCondition]}
  $one: [{pattern: $containerFields}, {deny: {conditions: {any: {$many: $elementCondition}}}}]
elementCondition:
  $one:
  - {key: "{{ element.resources.limits.memory ELSE '0' }}", operator: $order, value: 1Gi}
  - {key: "{{ contains(element.image, ':') }}", operator: Equals, value: {$one: [true, false]}}
  - {key: "{{ element.env[].name ELSE `[]` }}", operator: AnyIn|AllNotIn, value: [DEBUG]}

mutating:
  apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  spec:
    rules:
    - name: rule
      match: {any: [{resources: {kinds: [Pod]}}]}
      mutate:
        patchStrategicMerge:
          metadata?50: {labels: {+(team): shared, home?50: "{{ request.object.metadata.namespace }}"}}
          spec:
            $one:
            - {containers: [{(name): "*", resources: {limits: {+(memory): 2Gi}}}]}
            - {containers: [{(image): "registry.example/*|nginx*", env: [{name: MODE, value: set}]}]}
            - {containers: [{name: sidecar, image: proxy}], volumes: [{name: scratch, emptyDir: {medium: Memory}}]}
            - {containers: [{<(image): "*:latest"}], +(nodeSelector): {pool: general}}

inCel:
  apiVersion: policies.kyverno.io/v1
  kind: ValidatingPolicy
  spec:
    matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
    matchConditions?30: [{name: only, expression: $expression}]
    failurePolicy?30: Ignore
    validations: {$many: {expression: $expression, messageExpression?40: "'for ' + object.metadata.labels.team"}}
expression:
  $one:
  - object.metadata.labels.team != 'ops'
  - "!object.spec.?hostNetwork.orValue(false)"
  - object.spec.containers.all(c, image(c.image).registry() != 'index.docker.io')
  - object.spec.containers.exists(c, image(c.image).tag() != 'latest' && !image(c.image).repository().startsWith('library/'))
  - object.spec.containers.all(c, quantity(c.resources.limits.memory).isLessThan(quantity('2Gi')))
  - math.greatest(object.spec.containers.map(c, c.?securityContext.?runAsUser.orValue(1))) > 1
  - cel.bind(sum, sha256(object.metadata.name), sum < '9')
