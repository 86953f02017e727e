//! `fix` does no harm.
