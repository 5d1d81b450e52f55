use super::TaskId;
use std::any::Any;
use std::fmt;
use std::sync::Arc;

trait Label: Any {
    fn duplicate(&self) -> Box<dyn Label>;
}

impl<T: Clone + 'static> Label for T {
    fn duplicate(&self) -> Box<dyn Label> {
        Box::new(self.clone())
    }
}

/// A task's labels: at most one value of each type. A new task starts with a copy of its parent's.
#[derive(Default)]
pub struct Labels(Vec<Box<dyn Label>>);

impl Labels {
    /// None.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the label of its type, and returns the one before.
    pub fn insert<T: Clone + 'static>(&mut self, value: T) -> Option<T> {
        let earlier = self.remove();
        self.0.push(Box::new(value));
        earlier
    }

    /// The label of this type.
    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.0.iter().find_map(|label| (&**label as &dyn Any).downcast_ref())
    }

    /// The label of this type, to be changed.
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.0.iter_mut().find_map(|label| (&mut **label as &mut dyn Any).downcast_mut())
    }

    /// The label of this type, which is `value` if there was none.
    pub fn get_or_insert<T: Clone + 'static>(&mut self, value: T) -> &mut T {
        self.get_or_insert_with(|| value)
    }

    /// The label of this type, which `f` makes if there was none.
    pub fn get_or_insert_with<T: Clone + 'static, F: FnOnce() -> T>(&mut self, f: F) -> &mut T {
        if self.get::<T>().is_none() {
            self.insert(f());
        }
        self.get_mut().expect("there is one by now")
    }

    /// The label of this type, which is the default if there was none.
    pub fn get_or_insert_default<T: Default + Clone + 'static>(&mut self) -> &mut T {
        self.get_or_insert_with(T::default)
    }

    /// Takes the label of this type.
    pub fn remove<T: 'static>(&mut self) -> Option<T> {
        let place = self.0.iter().position(|label| (&**label as &dyn Any).is::<T>())?;
        (self.0.remove(place) as Box<dyn Any>).downcast().ok().map(|label| *label)
    }

    /// Removes all.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Sets all the labels of `other`.
    pub fn extend(&mut self, other: Self) {
        let kind = |label: &dyn Label| (label as &dyn Any).type_id();
        self.0.retain(|ours| other.0.iter().all(|theirs| kind(&**ours) != kind(&**theirs)));
        self.0.extend(other.0);
    }
}

impl Clone for Labels {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|label| (**label).duplicate()).collect())
    }
}

impl fmt::Debug for Labels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Labels").finish_non_exhaustive()
    }
}

/// The label that names a task.
#[derive(Clone, PartialEq, Eq)]
pub struct TaskName(String);

impl From<String> for TaskName {
    fn from(name: String) -> Self {
        Self(name)
    }
}

impl From<&str> for TaskName {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl From<TaskName> for String {
    fn from(name: TaskName) -> Self {
        name.0
    }
}

impl<'a> From<&'a TaskName> for &'a String {
    fn from(name: &'a TaskName) -> Self {
        &name.0
    }
}

impl fmt::Debug for TaskName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

type Relabel = dyn Fn(TaskId, &mut Labels);

/// A label that changes the labels of each task that its own starts.
#[derive(Clone)]
pub struct ChildLabelFn(pub Arc<Relabel>);

impl fmt::Debug for ChildLabelFn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ChildLabelFn")
    }
}
