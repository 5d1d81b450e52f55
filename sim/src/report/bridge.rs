//! Brings the program's `tracing` events and spans into a trace, and keeps them out of a search.
//!
//! An ordinary subscriber keeps one span stack per OS thread, which every simulated thread would
//! share. So it hears nothing while a run lasts, and is told the whole trace afterwards.

use crate::engine::{Run, ThreadId, What};
use rustc_hash::FxHashMap;
use std::fmt::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use tracing::dispatcher::{self, DefaultGuard, Dispatch};
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Metadata, Subscriber, level_filters::LevelFilter};
use tracing_core::span::Current;

/// While `tracing` knows of only one subscriber, it asks whichever thread first reaches an event
/// whether anybody will ever want it. This one is never dropped, so it always asks them all.
static DEAF: LazyLock<Dispatch> = LazyLock::new(|| Dispatch::new(Listener::new(false)));

/// Turns `tracing` off on this OS thread until the guard is dropped.
pub fn silence() -> DefaultGuard {
    dispatcher::set_default(&DEAF)
}

/// Calls `act`, whose run then records the program's events. Also returns whether the program got
/// as far as making an event or a span.
pub fn listen<R>(act: impl FnOnce() -> R) -> (R, bool) {
    LazyLock::force(&DEAF);
    let dispatch = Dispatch::new(Listener::new(true));
    let result = dispatcher::with_default(&dispatch, act);
    let was_asked = dispatch.downcast_ref().is_some_and(|it: &Listener| it.was_asked.load(SeqCst));
    drop(dispatch);
    // Puts the process's level filter back, which is what makes events free in a search.
    tracing::callsite::rebuild_interest_cache();
    (result, was_asked)
}

struct Listener {
    hears: bool,
    was_asked: AtomicBool,
    spans: Mutex<Spans>,
}

#[derive(Default)]
struct Spans {
    /// A span's id is its index plus one.
    all: Vec<Span>,
    entered: FxHashMap<ThreadId, Vec<Id>>,
}

struct Span {
    metadata: &'static Metadata<'static>,
    fields: String,
    parent: Option<Id>,
    /// The thread that entered it last.
    user: Option<ThreadId>,
}

impl Spans {
    /// A span that was made before the run is unknown, whatever its id.
    fn index(id: &Id) -> usize {
        usize::try_from(id.into_u64() - 1).unwrap_or(usize::MAX)
    }

    fn get(&self, id: &Id) -> Option<&Span> {
        self.all.get(Self::index(id))
    }

    fn stack(&mut self) -> &mut Vec<Id> {
        self.entered.entry(Run::current().map_or(ThreadId::MAIN, Run::thread)).or_default()
    }

    fn parent(&mut self, is_contextual: bool, explicit: Option<&Id>) -> Option<Id> {
        let parent = if is_contextual { self.stack().last().cloned() } else { explicit.cloned() };
        parent.filter(|id| self.get(id).is_some())
    }

    /// Such as `request{id=7}:parse: `.
    fn path(&self, innermost: Option<Id>) -> String {
        let innermost = innermost.and_then(|id| self.get(&id));
        let spans = std::iter::successors(innermost, |span| self.get(span.parent.as_ref()?));
        let path = spans.fold(String::new(), |inner, span| match span.fields.trim_start() {
            "" => format!("{}:{inner}", span.metadata.name()),
            fields => format!("{}{{{fields}}}:{inner}", span.metadata.name()),
        });
        if path.is_empty() { path } else { path + " " }
    }
}

/// Formatting runs the program's code, so no lock may be held meanwhile.
fn fields(record: impl FnOnce(&mut dyn tracing::field::Visit)) -> String {
    let mut text = String::new();
    record(&mut |field: &Field, value: &dyn fmt::Debug| {
        let _ = match field.name() {
            "message" => write!(text, " {value:?}"),
            name => write!(text, " {name}={value:?}"),
        };
    });
    text
}

impl Listener {
    fn new(hears: bool) -> Self {
        Self { hears, was_asked: AtomicBool::new(false), spans: Mutex::default() }
    }

    fn spans(&self) -> MutexGuard<'_, Spans> {
        self.spans.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Subscriber for Listener {
    fn register_callsite(&self, _: &'static Metadata<'static>) -> Interest {
        if self.hears { Interest::sometimes() } else { Interest::never() }
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(if self.hears { LevelFilter::TRACE } else { LevelFilter::OFF })
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        if self.hears {
            self.was_asked.store(true, SeqCst);
        }
        self.hears
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        if !self.hears {
            return Id::from_u64(u64::MAX);
        }
        let fields = fields(|visitor| span.record(visitor));
        let mut spans = self.spans();
        let parent = spans.parent(span.is_contextual(), span.parent());
        spans.all.push(Span { metadata: span.metadata(), fields, parent, user: None });
        Id::from_u64(spans.all.len() as u64)
    }

    fn record(&self, span: &Id, values: &Record<'_>) {
        let more = fields(|visitor| values.record(visitor));
        if let Some(span) = self.spans().all.get_mut(Spans::index(span)) {
            span.fields += &more;
        }
    }

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, event: &Event<'_>) {
        let Some(run) = Run::current() else { return };
        run.record(|| {
            let fields = fields(|visitor| event.record(visitor));
            let mut spans = self.spans();
            let parent = spans.parent(event.is_contextual(), event.parent());
            What::Log { text: spans.path(parent) + fields.trim_start(), metadata: event.metadata() }
        });
    }

    fn enter(&self, id: &Id) {
        let mut spans = self.spans();
        let Some(span) = spans.all.get_mut(Spans::index(id)) else { return };
        // A future enters its span at every poll, which is not worth a row each time.
        let run =
            Run::current().filter(|run| span.user.replace(run.thread()) != Some(run.thread()));
        let metadata = span.metadata;
        spans.stack().push(id.clone());
        if let Some(run) = run {
            run.record(|| What::Log { text: spans.path(Some(id.clone())) + "enter", metadata });
        }
    }

    fn exit(&self, id: &Id) {
        let mut spans = self.spans();
        let stack = spans.stack();
        if let Some(index) = stack.iter().rposition(|entered| entered == id) {
            stack.remove(index);
        }
    }

    fn current_span(&self) -> Current {
        let mut spans = self.spans();
        let id = spans.stack().last().cloned();
        let current = id.and_then(|id| Some((spans.get(&id)?.metadata, id)));
        current.map_or_else(Current::none, |(metadata, id)| Current::new(id, metadata))
    }
}
