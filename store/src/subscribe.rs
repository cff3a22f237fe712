use std::ops::ControlFlow;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio_stream::Stream;
use tokio_stream::wrappers::ReceiverStream;

use crate::{Error, Filter, Log, Record};

const BATCH: usize = 256;
const POLL: Duration = Duration::from_millis(20);

type Item = Result<Record<'static>, Error>;

/// Every matching record after `filter.after`, whichever process wrote it, in order and without end.
/// An error is the last item. Dropping the stream stops its thread.
pub fn subscribe(
    log: Log,
    mut filter: Filter,
) -> Result<impl Stream<Item = Item> + Send + Unpin, Error> {
    let (sender, receiver) = mpsc::channel(BATCH);
    std::thread::Builder::new().name("assent-subscriber".into()).spawn(move || {
        while !sender.is_closed() {
            // A batch is sent only after its read has ended, so a slow subscriber pins no snapshot.
            let mut batch = Vec::new();
            let fault = next_batch(&log, &mut filter, &mut batch).err();
            let (failed, idle) = (fault.is_some(), batch.len() < BATCH);
            let mut items = batch.into_iter().map(Ok).chain(fault.map(Err));
            if items.any(|item| sender.blocking_send(item).is_err()) || failed {
                return;
            }
            if idle {
                std::thread::sleep(POLL);
            }
        }
    })?;
    Ok(ReceiverStream::new(receiver))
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
