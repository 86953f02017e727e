//! The commands, as users run them.
#![cfg(test)]

mod apparmor;
mod autoscalers;
mod charts;
mod check;
mod client;
mod client_tls;
mod cluster_faults;
mod devices;
mod doctor;
mod explain;
mod fix;
mod fix_safety;
mod formats;
mod forward;
mod grant;
mod input;
mod leaks;
mod live;
mod manual;
mod mock;
mod passed_over;
mod placement;
mod preemption;
mod proof;
mod redacted;
mod replicas;
mod reports;
mod room;
mod running;
mod scan;
mod snapshots;
mod suites;
mod support;
mod upgrades;
mod webhooks;
