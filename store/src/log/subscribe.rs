//! Following the log as any process appends to it.

use std::ops::ControlFlow;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio_stream::Stream;
use tokio_stream::wrappers::ReceiverStream;

use super::{Filter, Log};
use crate::chain::Record;
use crate::error::Error;

const BATCH: usize = 256;
const POLL: Duration = Duration::from_millis(20);

type Item = Result<Record<'static>, Error>;

/// Every matching record after `filter.after`, whichever process wrote it, in order and without end.
/// An error is the last item. Dropping the stream stops its thread.
pub fn subscribe(
    log: Log,
    filter: Filter,
) -> Result<impl Stream<Item = Item> + Send + Unpin, Error> {
    let (sender, receiver) = mpsc::channel(BATCH);
    let thread = std::thread::Builder::new().name("assent-subscriber".into());
    thread.spawn(move || forward(&log, filter, &sender))?;
    Ok(ReceiverStream::new(receiver))
}

fn forward(log: &Log, mut filter: Filter, sender: &mpsc::Sender<Item>) {
    while !sender.is_closed() {
        // A batch is sent only after its read has ended, so a slow subscriber pins no snapshot.
        let mut batch = Vec::new();
        let read = next_batch(log, &mut filter, &mut batch);
        let has_caught_up = batch.len() < BATCH;
        for record in batch {
            if sender.blocking_send(Ok(record)).is_err() {
                return;
            }
        }
        if let Err(error) = read {
            let _ = sender.blocking_send(Err(error));
            return;
        }
        if has_caught_up {
            std::thread::sleep(POLL);
        }
    }
}

fn next_batch(
    log: &Log,
    filter: &mut Filter,
    batch: &mut Vec<Record<'static>>,
) -> Result<(), Error> {
    let head = log.head()?.seq;
    filter.through = Some(head);
    log.scan::<Error>(filter, |record| {
        batch.push(record.to_owned());
        Ok(if batch.len() < BATCH { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    filter.after = batch.get(BATCH - 1).map_or(head.max(filter.after), |last| last.seq);
    Ok(())
}
