package house

import rego.v1

pod := input.review.object

violation contains {"msg": msg} if {
	some label in input.parameters.labels
	not pod.metadata.labels[label]
	msg := sprintf("%v lacks the label %v", [pod.metadata.name, label])
}

violation contains {"msg": msg} if {
	some container in pod.spec.containers
	not is_trusted(container.image)
	msg := sprintf("%v pulls %v from an untrusted registry", [pod.metadata.name, container.image])
}

violation contains {"msg": msg} if {
	some container in pod.spec.containers
	not regex.match(`:[0-9][0-9.]*$`, container.image)
	msg := sprintf("%v does not pin %v", [pod.metadata.name, container.image])
}

violation contains {"msg": msg} if {
	some container in pod.spec.containers
	some resource in {"cpu", "memory"}
	not container.resources.limits[resource]
	msg := sprintf("%v sets no %v limit for %v", [pod.metadata.name, resource, container.name])
}

violation contains {"msg": msg} if {
	some field in {"hostPID", "hostIPC", "hostNetwork"}
	pod.spec[field]
	msg := sprintf("%v sets %v", [pod.metadata.name, field])
}

is_trusted(image) if {
	some registry in input.parameters.registries
	startswith(image, registry)
}
