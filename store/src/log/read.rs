//! Reading records, with or without checking their links.

use std::borrow::Cow;
use std::ops::ControlFlow;

use rusqlite::{Row, params};

use super::Log;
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
        let position = |seq: u64| i64::try_from(seq).unwrap_or(i64::MAX);
        let after = position(filter.after);
        let through = filter.through.map_or(i64::MAX, position);
        let clause = "WHERE seq > ?1 AND seq <= ?2 AND (?3 IS NULL OR session = ?3)
                      AND (?4 IS NULL OR kind = ?4) ORDER BY seq";
        self.select(clause, params![after, through, filter.session, filter.kind], visit)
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
