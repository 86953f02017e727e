//! No command prints or stores a secret.
