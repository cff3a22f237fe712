//! Ctrl-C during work that must be wound up first. At any other time a signal has its usual effect.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::flag;

const LOOK_EVERY: Duration = Duration::from_millis(40);

static IDLE: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(true.into()));
static RAISED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// The signal asked for more than the end of the work in hand.
static LEAVE: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// While it lives, a signal is only noted.
pub(crate) struct Deferral;

impl Deferral {
    pub(crate) fn new() -> io::Result<Self> {
        static REGISTERED: OnceLock<()> = OnceLock::new();
        if REGISTERED.get().is_none() {
            register_signals()?;
            REGISTERED.get_or_init(|| ());
        }
        IDLE.store(false, SeqCst);
        Ok(Self)
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        IDLE.store(true, SeqCst);
        RAISED.store(false, SeqCst);
    }
}

fn register_signals() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
        flag::register_conditional_default(signal, IDLE.clone())?;
        flag::register(signal, RAISED.clone())?;
        if signal != SIGINT {
            flag::register(signal, LEAVE.clone())?;
        }
    }
    Ok(())
}

pub(crate) fn must_leave() -> bool {
    LEAVE.load(SeqCst)
}

pub(crate) async fn raised() {
    while !RAISED.load(SeqCst) {
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

/// Waits until a line has been typed. False if a signal came first.
pub(crate) fn typed() -> bool {
    let input = io::stdin();
    let patience = Timespec::try_from(LOOK_EVERY).ok();
    while !RAISED.load(SeqCst) {
        match poll(&mut [PollFd::new(&input, PollFlags::IN)], patience.as_ref()) {
            Ok(0) | Err(rustix::io::Errno::INTR) => {}
            _ => return true,
        }
    }
    false
}
