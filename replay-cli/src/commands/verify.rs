use crate::context::Context;
use crate::failure::Outcome;
use crate::screen::{GOOD, count, paint};

pub(crate) fn run(context: &Context) -> Outcome {
    context.print(&context.audit()?.verify()?, |verified| {
        let events = count(verified.length as usize, "event", "events");
        format!("{} {events}, head {}", paint(GOOD, "The chain holds:"), &verified.head[..16])
    })
}
