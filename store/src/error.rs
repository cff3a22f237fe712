//! What can go wrong with the log's file.

use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the log is damaged at event {seq}: {why}")]
    Damaged { seq: u64, why: &'static str },
    #[error("the log's file is damaged: {0}")]
    Corrupt(rusqlite::Error),
    #[error("the log has format {found}, and this version reads format {known}")]
    NewerFormat { found: u32, known: u32 },
    #[error("the log cannot be used: {0}")]
    Sql(rusqlite::Error),
    #[error("the log cannot be used: {0}")]
    Io(#[from] std::io::Error),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Corrupt(error),
            _ => Self::Sql(error),
        }
    }
}
