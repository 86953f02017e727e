//! The minimums of Volcano's Job, which its controller and its scheduler both go by.

use podfate_data::{Text, Value};

/// How many pods a job needs at once.
pub(crate) struct Minimums {
    pub(crate) job: i64,
    /// Each task's name, minimum and replicas.
    pub(crate) tasks: Vec<(Text, i64, i64)>,
}

impl Minimums {
    pub(crate) fn of(job: &Value) -> Minimums {
        let task = |(position, task): (usize, &Value)| {
            let replicas = task["replicas"].as_int().unwrap_or(1);
            let name = task["name"].as_str().map_or_else(|| format!("default{position}").into(), Text::from);
            (name, task["minAvailable"].as_int().unwrap_or(replicas).clamp(0, replicas.max(0)), replicas)
        };
        let tasks = Vec::from_iter(job["spec"]["tasks"].items().iter().enumerate().map(task));
        let mut minimums = Minimums { job: job["spec"]["minAvailable"].int(), tasks };
        if minimums.job <= 0 {
            minimums.job = minimums.of_tasks();
        }
        minimums
    }

    fn of_tasks(&self) -> i64 {
        self.tasks.iter().map(|(_, least, _)| *least).fold(0, i64::saturating_add)
    }

    /// The tasks' own minimums count only if the job's is at least their sum (`CheckTaskReady`).
    pub(crate) fn bind_tasks(&self) -> bool {
        self.job >= self.of_tasks()
    }
}
