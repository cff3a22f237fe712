//! `assent sync` against `psql` copying the same rows into a table with only the same key.

use std::time::Instant;

use crate::ours::Ours;
use crate::postgres::{Postgres, output, programs};
use crate::{built, peak_megabytes, report};

pub(crate) fn measure(ours: &Ours) {
    if !programs().exists() {
        return println!("\n`tests/real/install` adds PostgreSQL.");
    }
    let (postgres, assent) = (Postgres::new(), built("assent"));
    let sync = |options: &[&str]| {
        let mut command = ours.command(&assent);
        command.env("ASSENT_SYNC_URL", postgres.url("admin")).arg("sync").args(options);
        let (start, mut child, mut peak) =
            (Instant::now(), command.stdout(std::process::Stdio::null()).spawn().unwrap(), 0.0);
        while child.try_wait().unwrap().is_none() {
            peak = peak_megabytes(child.id()).unwrap_or(peak);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        assert!(child.wait().unwrap().success());
        (start.elapsed().as_secs_f64(), peak)
    };
    let mut rounds = [(); 3].map(|()| {
        postgres.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public; CHECKPOINT");
        let (synced, megabytes) = sync(&[]);
        postgres.sql(r"\copy assent_events TO rows BINARY");
        postgres.sql("CREATE TABLE bare (LIKE assent_events, PRIMARY KEY (log, seq)); CHECKPOINT");
        let start = Instant::now();
        output(postgres.psql("admin").args(["-c", r"\copy bare FROM rows BINARY"])).unwrap();
        (synced, start.elapsed().as_secs_f64(), megabytes)
    });
    rounds.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (synced, bare, megabytes) = rounds[1];
    let figure = format!(
        "{synced:.2} s, {megabytes:.0} MB; the floor {bare:.2} s; ratio of rates {:.2}",
        bare / synced
    );
    report(
        "`sync` of a million",
        figure,
        "0.5 or more; under 50 MB",
        synced <= 2.0 * bare && megabytes < 50.0,
    );

    let (copy, log) = (ours.root.join("copy"), postgres.sql("SELECT log FROM assent_logs"));
    let (pulled, megabytes) = sync(&["--home", copy.to_str().unwrap(), "--pull", &log]);
    report(
        "`sync --pull` of a million",
        format!("{megabytes:.0} MB; {pulled:.2} s"),
        "under 50 MB",
        megabytes < 50.0,
    );
}
