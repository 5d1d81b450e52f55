//! Prints the seed when a run kills the process, as a stack overflow does.

use super::watchdog::Post;
use super::{BUSY, ORIGIN};
use crate::engine::Run;
use libc::{SIGABRT, SIGBUS, SIGSEGV, c_int, c_void, sigaction, siginfo_t};
use std::io::{self, Cursor, Write};
use std::sync::OnceLock;
use std::{mem, ptr};

const SIGNALS: [c_int; 3] = [SIGSEGV, SIGBUS, SIGABRT];

/// What each of the signals did before.
static EARLIER: OnceLock<[sigaction; 3]> = OnceLock::new();

type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

pub fn install() {
    EARLIER.get_or_init(|| {
        // SAFETY: zeros are a valid `sigaction`, and `on_signal` has the form that `SA_SIGINFO` asks.
        SIGNALS.map(|signal| unsafe {
            let (mut action, mut earlier): (sigaction, sigaction) = mem::zeroed();
            action.sa_sigaction = on_signal as Handler as usize;
            action.sa_flags = match signal {
                // The handler may not return, which would leave the signal blocked. It also runs the
                // scheduler, for which the few kilobytes of the spare stack may not do.
                SIGABRT => libc::SA_SIGINFO | libc::SA_NODEFER,
                // std gives each of its threads a spare stack for signals.
                _ => libc::SA_SIGINFO | libc::SA_ONSTACK,
            };
            sigaction(signal, &action, &mut earlier);
            earlier
        })
    });
}

/// Neither allocates nor locks, unless the process is to go on.
extern "C" fn on_signal(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    if let Some(run) = Run::current().filter(|_| signal == SIGABRT) {
        run.stop_aborting();
    }
    if BUSY.is_set() {
        let mut text = Cursor::new([0; 512]);
        let _ = BUSY.with(|post| describe(&mut text, post, signal));
        // SAFETY: the cursor's position is within its buffer.
        unsafe { libc::write(2, text.get_ref().as_ptr().cast(), text.position() as usize) };
    }
    let earlier = EARLIER.get().zip(SIGNALS.iter().position(|&known| known == signal));
    // SAFETY: an action that is neither of the two constants holds a handler, whose form its flags
    // give. `sigaction` and `raise` may be called in a handler.
    unsafe {
        let earlier = earlier.map_or(mem::zeroed(), |(actions, index)| actions[index]);
        match earlier.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => {
                sigaction(signal, &earlier, ptr::null_mut());
                libc::raise(signal);
            }
            handler if earlier.sa_flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<usize, Handler>(handler)(signal, info, context);
            }
            handler => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}

fn describe(text: &mut impl Write, post: &Post, signal: c_int) -> io::Result<()> {
    let how = match signal {
        SIGABRT => "aborted the process",
        _ => "hit a stack overflow or a bad pointer",
    };
    writeln!(text, "\nreplait: {} {how} in run {}", post.name, post.runs())?;
    let (seed, shard, shards) = ORIGIN.get();
    write!(text, "to repeat the search: SEED={seed}")?;
    if shards > 1 {
        write!(text, " REPLAIT_SHARD={shard}/{shards}")?;
    }
    // A worker's name is its test's and a remark.
    match post.name.split(' ').next() {
        Some("main") | None => writeln!(text),
        Some(test) => writeln!(text, " cargo test {test}"),
    }
}
