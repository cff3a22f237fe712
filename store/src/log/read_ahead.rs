//! A long scan on two cores: one thread reads the records and checks their links, while the caller's takes them.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use super::Log;
use crate::chain::{Head, Record};
use crate::error::Error;

/// Most scans are short or stop early. For fewer records than this, a second connection costs more than it saves.
const SHORT_SCAN: u64 = 512;
const BATCH_BYTES: usize = 48 << 10;
const BATCHES_AHEAD: usize = 8;

impl Log {
    /// [`Log::scan_chain`], for a `visit` that has as much to do for a record as it takes to read one.
    pub fn scan_chain_ahead<E: From<Error>>(
        &self,
        head: &mut Head,
        through: Option<u64>,
        mut visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        let has_stopped = Cell::new(false);
        let mut visit =
            |record: &Record<'_>| visit(record).inspect(|flow| has_stopped.set(flow.is_break()));
        let last = through.unwrap_or(u64::MAX);
        let short_end = head.seq.saturating_add(SHORT_SCAN);
        self.scan_chain(head, Some(short_end.min(last)), &mut visit)?;
        if has_stopped.get() || head.seq < short_end {
            return Ok(());
        }
        if let Some(reader) = Reader::new(self, *head, last) {
            reader.feed(head, &mut visit)?;
        }
        if has_stopped.get() {
            return Ok(());
        }
        // The reader stops short of any damage, and leaves it to be met here.
        self.scan_chain(head, through, visit)
    }
}

/// A second connection, and the part of the log that it is to read.
struct Reader {
    log: Log,
    after: Head,
    through: u64,
}

impl Reader {
    /// `None` if little is left, on one core, or if another connection would not see the same records, as in an open transaction.
    fn new(own: &Log, after: Head, last: u64) -> Option<Self> {
        let through = own.length().ok()?.min(last);
        let cores = thread::available_parallelism().ok()?.get();
        if through.saturating_sub(after.seq) < SHORT_SCAN || cores < 2 {
            return None;
        }
        let log = Log::open_read_only(Path::new(own.db.path()?)).ok()?;
        let sees_the_same = log.head_at(through).ok()?? == own.head_at(through).ok()??;
        if sees_the_same { Some(Self { log, after, through }) } else { None }
    }

    fn feed<E>(
        self,
        head: &mut Head,
        mut visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        thread::scope(|scope| {
            let (sender, batches) = sync_channel(BATCHES_AHEAD);
            // If no thread can be started, no batch comes.
            let _ = thread::Builder::new().spawn_scoped(scope, move || self.read(&sender));
            for batch in batches {
                for record in batch.records() {
                    let flow = visit(&record)?;
                    *head = record.head();
                    if flow.is_break() {
                        return Ok(());
                    }
                }
            }
            Ok(())
        })
    }

    fn read(mut self, sender: &SyncSender<Batch>) {
        let mut batch = Batch::new();
        let _ = self.log.scan_chain::<Error>(&mut self.after, Some(self.through), |record| {
            batch.push(record);
            if batch.text.len() >= BATCH_BYTES
                && sender.send(std::mem::replace(&mut batch, Batch::new())).is_err()
            {
                return Ok(Break(()));
            }
            Ok(Continue(()))
        });
        let _ = sender.send(batch);
    }
}

/// Records whose texts share one allocation.
struct Batch {
    text: String,
    rows: Vec<Row>,
}

/// A [`Record`], with the places of its texts in the batch.
struct Row {
    head: Head,
    v: u32,
    id: Range<usize>,
    at: Range<usize>,
    session: Option<Range<usize>>,
    actor: Range<usize>,
    kind: Range<usize>,
    data: Range<usize>,
    request: Option<Range<usize>>,
}

impl Batch {
    fn new() -> Self {
        Self { text: String::with_capacity(2 * BATCH_BYTES), rows: Vec::new() }
    }

    fn push(&mut self, record: &Record<'_>) {
        let mut keep = |text: &str| {
            self.text.push_str(text);
            self.text.len() - text.len()..self.text.len()
        };
        let row = Row {
            head: record.head(),
            v: record.v,
            id: keep(&record.id),
            at: keep(&record.at),
            session: record.session.as_deref().map(&mut keep),
            actor: keep(&record.actor),
            kind: keep(&record.kind),
            data: keep(&record.data),
            request: record.request.as_deref().map(&mut keep),
        };
        self.rows.push(row);
    }

    fn records(&self) -> impl Iterator<Item = Record<'_>> {
        let text = |place: &Range<usize>| Cow::Borrowed(&self.text[place.clone()]);
        self.rows.iter().map(move |row| Record {
            seq: row.head.seq,
            id: text(&row.id),
            at: text(&row.at),
            session: row.session.as_ref().map(text),
            actor: text(&row.actor),
            kind: text(&row.kind),
            v: row.v,
            data: text(&row.data),
            request: row.request.as_ref().map(text),
            hash: row.head.hash,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LENGTH: u64 = 3_000;

    fn append(log: &Log, count: u64) {
        let mut head = log.head().unwrap();
        for number in 0..count {
            let text = |name: &str| Cow::Owned(format!("{name} é {number}"));
            let mut record = Record {
                seq: 0,
                id: text("id"),
                at: text("at"),
                session: (number % 2 == 0).then(|| text("session")),
                actor: text("actor"),
                kind: text("kind"),
                v: 1,
                data: text("data"),
                request: (number % 3 == 0).then(|| text("request")),
                hash: [0; 32],
            };
            head.extend(&mut record);
            log.append(&record).unwrap();
        }
    }

    fn long_log(folder: &Path) -> Log {
        let log = Log::open(&folder.join("log.db")).unwrap();
        log.begin().unwrap();
        append(&log, LENGTH);
        log.commit().unwrap();
        log
    }

    /// Where the scan ends, which must be as the plain scan's in every way.
    fn scan(log: &Log, through: Option<u64>, stop_at: u64) -> (u64, Option<String>) {
        let [plain, ahead] = [false, true].map(|is_ahead| {
            let (mut head, mut seen) = (Head::default(), Vec::new());
            let visit = |record: &Record<'_>| {
                seen.push(record.to_owned());
                Ok::<_, Error>(if record.seq == stop_at { Break(()) } else { Continue(()) })
            };
            let result = if is_ahead {
                log.scan_chain_ahead(&mut head, through, visit)
            } else {
                log.scan_chain(&mut head, through, visit)
            };
            (head, result.err().map(|error| error.to_string()), seen)
        });
        assert!(plain == ahead);
        (ahead.0.seq, ahead.1)
    }

    #[test]
    fn it_ends_where_the_plain_scan_does() {
        let folder = tempfile::tempdir().unwrap();
        let log = long_log(folder.path());
        for end in [1, SHORT_SCAN, SHORT_SCAN + 1, 2_000, LENGTH] {
            assert_eq!(scan(&log, Some(end), 0), (end, None));
            assert_eq!(scan(&log, None, end), (end, None));
        }
        log.begin().unwrap();
        append(&log, 5);
        assert_eq!(scan(&log, None, 0), (LENGTH + 5, None));
    }

    #[test]
    fn it_stops_before_damage_and_names_it() {
        let folder = tempfile::tempdir().unwrap();
        let log = long_log(folder.path());
        log.db
            .set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)
            .unwrap();
        log.db.execute("UPDATE events SET data = 'other' WHERE seq = 2500", []).unwrap();
        let (end, error) = scan(&log, None, 0);
        assert_eq!(end, 2_499);
        assert!(error.unwrap().contains("damaged at event 2500"));
    }
}
