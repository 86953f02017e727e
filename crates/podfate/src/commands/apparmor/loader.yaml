# The empty fields are filled in by loader.rs.
apiVersion: apps/v1
kind: DaemonSet
metadata:
spec:
  selector:
    matchLabels:
  template:
    metadata:
      labels:
    spec:
      automountServiceAccountToken: false
      hostPID: true
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      terminationGracePeriodSeconds: 1
      containers:
        - name: loader
          image:
          command: [sh, -c, 'eval "$SCRIPT"']
          env:
            - name: SCRIPT
              value: |
                # Loads the profiles with the node's own parser, and again whenever they change.
                while true; do
                  if ! cat /profiles/* | cmp -s - /state/loaded; then
                    cat /profiles/* > /state/next
                    nsenter -t 1 -m -- apparmor_parser --replace --skip-cache < /state/next || exit 1
                    mv /state/next /state/loaded
                  fi
                  sleep 30
                done
          readinessProbe:
            exec:
              command: [test, -e, /state/loaded]
          resources:
            requests: {cpu: 1m, memory: 16Mi}
          securityContext:
            privileged: true
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: profiles, mountPath: /profiles, readOnly: true}
            - {name: state, mountPath: /state}
      volumes:
        - name: profiles
          configMap:
            name:
        # In memory, so that it goes when the node restarts and forgets its profiles.
        - name: state
          emptyDir: {medium: Memory}
