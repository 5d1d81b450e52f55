//! The names of a run's threads and objects.

use super::words::inert;
use crate::engine::{Event, Kind, ObjectId, Op, ThreadId, What};
use rustc_hash::FxHashMap;

/// One object. Its id alone is not enough, because ids are reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Thing {
    id: ObjectId,
    generation: usize,
}

#[derive(Default)]
pub struct Cast {
    threads: FxHashMap<ThreadId, String>,
    /// For each id, the events at which it was given out.
    births: FxHashMap<ObjectId, Vec<usize>>,
    things: FxHashMap<Thing, String>,
    /// How often each name or noun has been used.
    uses: FxHashMap<String, u32>,
    /// For each event, the event that began the library section that it is folded in.
    pub sections: Vec<Option<usize>>,
    /// For each event that ends a section, the event that began it.
    pub returns: FxHashMap<usize, usize>,
    /// The thread whose end opens each gate.
    ends: FxHashMap<Thing, ThreadId>,
}

impl Cast {
    pub fn new(events: &[Event]) -> Self {
        let mut cast = Self::default();
        cast.find_sections(events);
        cast.threads.insert(ThreadId::MAIN, "main".into());
        cast.uses.insert("main".into(), 1);
        let mut owners = FxHashMap::default();
        for (at, event) in events.iter().enumerate() {
            match &event.what {
                What::Object { object, .. } => cast.births.entry(*object).or_default().push(at),
                What::ThreadName(name) => {
                    let name = cast.unique(name);
                    cast.threads.insert(event.thread, name);
                }
                What::ObjectName { object, name } => {
                    let name = cast.unique(name);
                    cast.things.insert(cast.thing(*object, at), name);
                }
                What::EndGate(gate) => _ = cast.ends.insert(cast.thing(*gate, at), event.thread),
                What::Step { op, .. } | What::Blocks(op) if own_wait(op).is_some() => {
                    owners.extend(op.object.map(|id| (cast.thing(id, at), event.thread)));
                }
                _ => {}
            }
        }
        for (&gate, &thread) in cast.ends.iter().chain(&owners) {
            cast.things.insert(gate, cast.thread(thread));
        }
        // The program's own objects are numbered first, so a change in a library renames none.
        for is_inner in [false, true] {
            for (at, event) in events.iter().enumerate() {
                if cast.sections[at].is_some() == is_inner {
                    cast.number(at, &event.what);
                }
            }
        }
        cast
    }

    fn unique(&mut self, name: &str) -> String {
        let uses = self.uses.entry(inert(name)).or_default();
        *uses += 1;
        if *uses == 1 { inert(name) } else { format!("{}#{uses}", inert(name)) }
    }

    fn number(&mut self, at: usize, what: &What) {
        let of = |op: &Op| op.object.map(|object| (object, op.action.noun));
        let used = match what {
            What::Cell { object, .. } if object.kind() == Kind::Atomic => Some((*object, "atomic")),
            What::Cell { object, .. } => Some((*object, "cell")),
            What::Step { op, .. } | What::Atomic { op, .. } | What::Blocks(op) => of(op),
            What::Switch { before: Some(op), .. } | What::Stall { before: op } => of(op),
            _ => None,
        };
        if let Some((object, noun)) = used {
            self.christen(self.thing(object, at), noun);
        }
    }

    /// The name of `thing`, which is numbered as a `noun` if it has none.
    pub fn christen(&mut self, thing: Thing, noun: &str) -> &str {
        self.things.entry(thing).or_insert_with(|| {
            let uses = self.uses.entry(noun.into()).or_default();
            *uses += 1;
            format!("{noun}#{uses}")
        })
    }

    /// What `id` stood for at the event `at`.
    pub fn thing(&self, id: ObjectId, at: usize) -> Thing {
        let births = self.births.get(&id).map_or(&[][..], Vec::as_slice);
        Thing { id, generation: births.partition_point(|&birth| birth <= at) }
    }

    pub fn name(&self, thing: Thing) -> Option<&str> {
        self.things.get(&thing).map(String::as_str)
    }

    pub fn thread(&self, thread: ThreadId) -> String {
        self.threads.get(&thread).cloned().unwrap_or_else(|| format!("thread-{}", thread.0))
    }

    /// Such as "lock mutex#1".
    pub fn action(&self, op: &Op, at: usize) -> String {
        if let Some(words) = own_wait(op) {
            return words.into();
        }
        let name = op.object.and_then(|id| self.name(self.thing(id, at)));
        format!("{} {}", op.action.verb, name.unwrap_or(op.action.noun)).trim().into()
    }

    /// The thread that `gate` is for joining.
    pub fn ended_by(&self, gate: Thing) -> Option<ThreadId> {
        self.ends.get(&gate).copied()
    }

    fn find_sections(&mut self, events: &[Event]) {
        // For each open section, its first event and that of the section which folds its steps.
        let mut stacks = FxHashMap::<ThreadId, Vec<(usize, Option<usize>)>>::default();
        for (at, event) in events.iter().enumerate() {
            let stack = stacks.entry(event.thread).or_default();
            let outer = stack.last().and_then(|&(_, folder)| folder);
            self.sections.push(outer);
            match event.what {
                What::Call { .. } | What::Internal => stack.push((at, outer.or(Some(at)))),
                What::Callback { .. } => stack.push((at, None)),
                What::Return => self.returns.extend(stack.pop().map(|(start, _)| (at, start))),
                _ => {}
            }
        }
    }
}

/// The words for a thread's wait on its own token or waker, which others then call by its name.
fn own_wait(op: &Op) -> Option<&'static str> {
    match op.action.verb {
        "park on" => Some("park returns"),
        "be woken by" => Some("wake up"),
        _ => None,
    }
}
