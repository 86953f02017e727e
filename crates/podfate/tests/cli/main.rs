//! The commands, as users run them.
#![cfg(test)]

mod check;
mod cluster_faults;
mod doctor;
mod fix;
mod formats;
mod grant;
mod input;
mod live;
mod manual;
mod scan;
mod support;
mod webhooks;
