//! What shuttle had before labels.
#![allow(deprecated)]

use super::{TaskId, get_label_for_task, me, set_label_for_task};
use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

/// Marks a type as a [`Tag`].
#[deprecated]
pub trait Taggable: Debug {}

/// A value that a task carries, and passes on to those that it starts.
#[deprecated]
pub trait Tag: Taggable {
    /// The tag, to be downcast.
    fn as_any(&self) -> &dyn Any;
}

impl<T: Taggable + Any> Tag for T {
    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// Sets a task's tag, and returns the one before.
#[deprecated]
pub fn set_tag_for_task(task_id: TaskId, tag: Arc<dyn Tag>) -> Option<Arc<dyn Tag>> {
    set_label_for_task(task_id, tag)
}

/// A task's tag.
#[deprecated]
pub fn get_tag_for_task(task_id: TaskId) -> Option<Arc<dyn Tag>> {
    get_label_for_task(task_id)
}

/// Sets this task's tag, and returns the one before.
#[deprecated]
pub fn set_tag_for_current_task(tag: Arc<dyn Tag>) -> Option<Arc<dyn Tag>> {
    set_tag_for_task(me(), tag)
}

/// This task's tag.
#[deprecated]
pub fn get_tag_for_current_task() -> Option<Arc<dyn Tag>> {
    get_tag_for_task(me())
}
