//! Kubeconfigs and servers' answers, as kubectl takes them.
