//! Reading records, with or without checking their links.

use std::borrow::Cow;
use std::ops::ControlFlow;

use rusqlite::{OptionalExtension, Row, params};

use super::{Log, position};
use crate::chain::{Head, Record};
use crate::error::Error;

const SELECT: &str = "SELECT seq, id, at, session, actor, kind, v, data, request, hash FROM events";

/// Which records a scan visits. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub after: u64,
    pub through: Option<u64>,
    pub session: Option<String>,
    pub kind: Option<String>,
}

impl Filter {
    pub fn admits(&self, record: &Record<'_>) -> bool {
        record.seq > self.after
            && self.through.is_none_or(|through| record.seq <= through)
            && (self.session.is_none() || self.session.as_deref() == record.session.as_deref())
            && self.kind.as_ref().is_none_or(|kind| *kind == record.kind)
    }
}

impl Log {
    /// Visits the records after `head` in order, each once its link has been checked.
    /// `head` ends at the last one that `visit` took without an error.
    pub fn scan_chain<E: From<Error>>(
        &self,
        head: &mut Head,
        through: Option<u64>,
        mut visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        self.scan(&Filter { after: head.seq, through, ..Filter::default() }, |record| {
            let mut next = *head;
            next.follow(record)?;
            let flow = visit(record)?;
            *head = next;
            Ok(flow)
        })
    }

    /// Visits the matching records in order, in constant memory. Their links are not checked.
    pub fn scan<E: From<Error>>(
        &self,
        filter: &Filter,
        visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        self.scan_in("ASC", filter, visit)
    }

    /// The same from the last to the first.
    pub fn scan_backwards<E: From<Error>>(
        &self,
        filter: &Filter,
        visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        self.scan_in("DESC", filter, visit)
    }

    /// This reads every record between the two positions. The index finds a session's or a kind's.
    fn scan_in<E: From<Error>>(
        &self,
        order: &str,
        filter: &Filter,
        visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        let Filter { after, through, session, kind } = filter;
        let (after, through) = (position(*after), through.map_or(i64::MAX, position));
        let range = "WHERE seq > ?1 AND seq <= ?2";
        if session.is_none() && kind.is_none() {
            return self.select(&format!("{range} ORDER BY seq {order}"), [after, through], visit);
        }
        let clause = format!(
            "{range} AND (?3 IS NULL OR session = ?3) AND (?4 IS NULL OR kind = ?4) ORDER BY seq {order}"
        );
        self.select(&clause, params![after, through, session, kind], visit)
    }

    /// A record, once its link to the stored hash of the one before it has been checked.
    pub fn get_linked(&self, seq: u64) -> Result<Record<'static>, Error> {
        let missing = |seq| Error::Damaged { seq, why: "it is missing or out of order" };
        let mut head = Head::default();
        if seq > 1 {
            head = self.head_at(seq - 1)?.ok_or(missing(seq - 1))?;
        }
        let record = self.get(seq)?.ok_or(missing(seq))?;
        head.follow(&record)?;
        Ok(record)
    }

    /// A record's position and hash, unchecked.
    pub fn head_at(&self, seq: u64) -> Result<Option<Head>, Error> {
        let mut select = self.db.prepare_cached("SELECT hash FROM events WHERE seq = ?")?;
        let hash = select.query_row([position(seq)], |row| Ok(row.get(0).ok())).optional()?;
        Ok(hash.flatten().map(|hash| Head { seq, hash }))
    }

    pub fn get(&self, seq: u64) -> Result<Option<Record<'static>>, Error> {
        Ok(self.collect("WHERE seq = ?", [i64::try_from(seq).unwrap_or(0)])?.pop())
    }

    /// The last record's position, whatever state that record is in.
    pub fn length(&self) -> Result<u64, Error> {
        let sql = "SELECT coalesce(max(seq), 0) FROM events";
        let last: i64 = self.db.query_row(sql, [], |row| row.get(0))?;
        Ok(last.max(0) as u64)
    }

    /// The last record's position and hash, unchecked.
    pub fn head(&self) -> Result<Head, Error> {
        let last = self.collect("ORDER BY seq DESC LIMIT 1", [])?;
        Ok(last.first().map(Record::head).unwrap_or_default())
    }

    /// The records whose `request` starts with `prefix`, in order.
    pub fn by_request(&self, prefix: &str) -> Result<Vec<Record<'static>>, Error> {
        let clause =
            "INDEXED BY events_by_request WHERE request >= ?1 AND request < ?1 || '~' ORDER BY seq";
        self.collect(clause, [prefix])
    }

    fn collect(
        &self,
        clause: &str,
        params: impl rusqlite::Params,
    ) -> Result<Vec<Record<'static>>, Error> {
        let mut records = Vec::new();
        self.select::<Error>(clause, params, |record| {
            records.push(record.to_owned());
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(records)
    }

    fn select<E: From<Error>>(
        &self,
        clause: &str,
        params: impl rusqlite::Params,
        mut visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, E>,
    ) -> Result<(), E> {
        let mut statement =
            self.db.prepare_cached(&format!("{SELECT} {clause}")).map_err(Error::from)?;
        let mut rows = statement.query(params).map_err(Error::from)?;
        while let Some(row) = rows.next().map_err(Error::from)? {
            if visit(&record_of(row)?)?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

fn record_of<'a>(row: &'a Row<'_>) -> Result<Record<'a>, Error> {
    let seq = row.get::<_, i64>(0)?.max(0) as u64;
    typed_columns(seq, row).ok_or(Error::Damaged { seq, why: "a column holds the wrong type" })
}

fn typed_columns<'a>(seq: u64, row: &'a Row<'_>) -> Option<Record<'a>> {
    let text = |column| row.get_ref(column).ok()?.as_str().ok().map(Cow::Borrowed);
    let optional =
        |column| Some(row.get_ref(column).ok()?.as_str_or_null().ok()?.map(Cow::Borrowed));
    Some(Record {
        seq,
        id: text(1)?,
        at: text(2)?,
        session: optional(3)?,
        actor: text(4)?,
        kind: text(5)?,
        v: row.get(6).ok()?,
        data: text(7)?,
        request: optional(8)?,
        hash: row.get(9).ok()?,
    })
}
