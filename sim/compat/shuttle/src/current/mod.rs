//! The current thread or task, and the labels of all.

mod labels;
mod tags;

pub use labels::{ChildLabelFn, Labels, TaskName};
pub use tags::*;

use crate::thread::{MAIN_NAME, Thread};
use replait::adapters;
use std::cell::{Cell, RefCell};
use std::fmt::{self, Debug};
use std::rc::Rc;

std::thread_local! {
    /// The labels of each task of the latest run, shared until they change.
    static LABELS: RefCell<Vec<Rc<Labels>>> = const { RefCell::new(Vec::new()) };
    /// Whether the program may have set a label that has not been dropped.
    static HAS_OWN_LABELS: Cell<bool> = const { Cell::new(false) };
    static MAIN_LABELS: Rc<Labels> = {
        let mut labels = Labels::new();
        labels.insert(TaskName::from(MAIN_NAME));
        Rc::new(labels)
    };
}

/// Forgets the labels of the run before.
pub(crate) fn begin_run() {
    if HAS_OWN_LABELS.replace(false) {
        // That run was abandoned, and their destructors must not act in this one.
        std::mem::forget(LABELS.take());
    }
    LABELS.with_borrow_mut(|all| {
        all.clear();
        all.push(MAIN_LABELS.with(Rc::clone));
    });
}

/// Has the labels dropped within their run, since a destructor may use it.
fn drop_labels_at_exit() {
    if adapters::current_thread().is_some() && !HAS_OWN_LABELS.replace(true) {
        adapters::at_exit(|| {
            HAS_OWN_LABELS.set(false);
            drop(LABELS.take());
        });
    }
}

/// Labels a thread that the current one has just started.
pub(crate) fn adopt(child: &Thread) {
    let id = TaskId(child.id().into());
    let mut labels = LABELS.with_borrow(|all| all.get(me().0).cloned()).unwrap_or_default();
    if let Some(relabel) = labels.get::<ChildLabelFn>().cloned() {
        relabel.0(id, Rc::make_mut(&mut labels));
    }
    if let Some(name) = child.name() {
        Rc::make_mut(&mut labels).insert(TaskName::from(name));
    }
    LABELS.with_borrow_mut(|all| {
        all.resize_with(id.0, Rc::default);
        all.push(labels);
    });
}

/// Names a thread or a task. They are numbered together, from 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TaskId(usize);

impl From<usize> for TaskId {
    fn from(number: usize) -> Self {
        Self(number)
    }
}

impl From<TaskId> for usize {
    fn from(id: TaskId) -> Self {
        id.0
    }
}

impl Debug for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match get_name_for_task(*self) {
            Some(name) => write!(f, "{name:?}({})", self.0),
            None => write!(f, "TaskId({})", self.0),
        }
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

/// The current thread or task.
///
/// # Panics
///
/// Outside a run.
#[track_caller]
pub fn me() -> TaskId {
    TaskId(replait_compat::thread::expect_run("`current::me`"))
}

/// The current thread or task, or `None` outside a run.
pub fn get_current_task() -> Option<TaskId> {
    adapters::current_thread().map(TaskId)
}

/// The same as [`get_current_task`].
pub fn try_get_current_task() -> Option<TaskId> {
    get_current_task()
}

/// How many steps all threads have taken, which can serve as a timestamp.
pub fn context_switches() -> usize {
    adapters::steps() as usize
}

/// Lets the run take as many more steps as its [`MaxSteps`](crate::MaxSteps) allowed at first.
pub fn reset_step_count() {
    crate::execution::reset_step_count();
}

/// Lends `f` a task's labels.
pub fn with_labels_for_task<F: FnOnce(&mut Labels) -> T, T>(task_id: TaskId, f: F) -> T {
    drop_labels_at_exit();
    LABELS.with_borrow_mut(|all| {
        all.resize_with(all.len().max(task_id.0 + 1), Rc::default);
        f(Rc::make_mut(&mut all[task_id.0]))
    })
}

/// A task's label of this type.
pub fn get_label_for_task<T: Clone + Debug + 'static>(task_id: TaskId) -> Option<T> {
    LABELS.with_borrow(|all| all.get(task_id.0)?.get().cloned())
}

/// Sets a task's label of this type, and returns the one before.
pub fn set_label_for_task<T: Clone + Debug + 'static>(task_id: TaskId, value: T) -> Option<T> {
    with_labels_for_task(task_id, |labels| labels.insert(value))
}

/// Takes a task's label of this type.
pub fn remove_label_for_task<T: Clone + Debug + 'static>(task_id: TaskId) -> Option<T> {
    with_labels_for_task(task_id, Labels::remove)
}

/// A task's name.
pub fn get_name_for_task(task_id: TaskId) -> Option<TaskName> {
    get_label_for_task(task_id)
}

/// Names a task, and returns its name before.
pub fn set_name_for_task(task_id: TaskId, task_name: impl Into<TaskName>) -> Option<TaskName> {
    set_label_for_task(task_id, task_name.into())
}
