{{- include "podfate.webhooks" . }}
