//! The commands, as users run them.
#![cfg(test)]

mod apparmor;
mod charts;
mod check;
mod cluster_faults;
mod doctor;
mod explain;
mod fix;
mod formats;
mod forward;
mod grant;
mod input;
mod live;
mod manual;
mod mock;
mod placement;
mod scan;
mod suites;
mod support;
mod upgrades;
mod webhooks;
