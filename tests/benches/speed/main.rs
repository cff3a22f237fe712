//! `cargo bench -p assent-tests`: Assent, the floor and the peers, side by side.
//! `-- quick` runs only the short logs, `-- files` only the looks at files, `-- rules` only the hooks under rules,
//! `-- exec` only the confined commands, and `-- views` only the commands that look back.
#![allow(clippy::unwrap_used, clippy::panic, clippy::print_stdout)]

mod confinement;
mod files;
mod floor;
mod hook;
mod http;
mod ours;
#[path = "../../suite/postgres.rs"]
mod postgres;
mod rules;
mod sync;
mod views;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use floor::Floor;
use ours::{Ours, verdicts};
use serde_json::Value;

const APPENDS: u64 = 2_000;
const REBUILT: u64 = 10_000;
const MILLION: u64 = 1_000_000;

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

/// Each job's median time in seconds. They take turns, so that a change in the disk's mood hits all alike.
fn race<const N: usize>(rounds: usize, jobs: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for index in (0..N).cycle().take(rounds * N) {
        let start = Instant::now();
        jobs[index]();
        times[index].push(start.elapsed().as_secs_f64());
    }
    times.map(|mut times| (times.sort_by(f64::total_cmp), times[rounds / 2]).1)
}

/// The path of a program that the benchmark runs, once it is up to date.
fn built(name: &str) -> std::path::PathBuf {
    let arguments =
        ["build", "--quiet", "--release", "--workspace", "--bin", "assent", "--example", "floor"];
    let mut cargo = Command::new(env!("CARGO"));
    // Build scripts watch what the outer cargo has set, and would have everything compiled again.
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    assert!(cargo.args(arguments).status().unwrap().success());
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release").join(name)
}

fn report(work: &str, figure: String, target: &str, met: bool) {
    println!("| {work} | {figure} | {target} | {} |", if met { "met" } else { "MISSED" });
}

/// The installed peers' appends a second and seconds to rebuild.
fn peers(scratch: &Path) -> Vec<(&'static str, f64, f64)> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    let run = |name: &'static str| {
        let program = tests.join(if name == "cqrs-es" {
            "../target/peers/release/examples/cqrs-peer"
        } else {
            "../target/peers/venv/bin/python"
        });
        let (mut command, folder) =
            (Command::new(&program), tempfile::tempdir_in(scratch).unwrap());
        if name != "cqrs-es" {
            command.arg(tests.join("benches/peers/peers.py")).arg(name);
        }
        let output = program.exists().then(|| {
            command
                .arg(folder.path())
                .args([APPENDS, REBUILT].map(|n| n.to_string()))
                .output()
                .unwrap()
        })?;
        let figures: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
        Some((name, figures["appends_per_second"].as_f64()?, figures["rebuild_ms"].as_f64()? / 1e3))
    };
    ["langgraph", "eventsourcing", "cqrs-es"].into_iter().filter_map(run).collect()
}

fn short_logs(scratch: &Path) {
    let (ours, floor) = (Ours::create(scratch.join("rate")), Floor::open(&scratch.join("rate.db")));
    let agent = block_on(ours.start(&ours.open()));
    let served = http::Served::start(&Ours::create(scratch.join("served")));
    // Settings files that changed in the last moments are read in full on every call.
    std::thread::sleep(std::time::Duration::from_secs(3));
    let (round, crowd) = (APPENDS / 10, APPENDS * 2);
    let [single, bare, grouped, remote] = race(
        21,
        [
            &mut || block_on(verdicts(&agent, round, 1)),
            &mut || (0..round).for_each(|_| floor.append(1)),
            &mut || block_on(verdicts(&agent, crowd, 64)),
            &mut || block_on(served.verdicts(crowd, 64)),
        ],
    );
    drop(served);
    let (single, bare, grouped) =
        (round as f64 / single, round as f64 / bare, crowd as f64 / grouped);
    let peers = peers(scratch);
    report(
        "A durable verdict, one caller",
        format!("{single:.0}/s; the floor {bare:.0}/s; ratio {:.2}", single / bare),
        "0.8 or more",
        single >= 0.8 * bare,
    );
    for (name, rate, _) in &peers {
        report(
            &format!("The same against {name}"),
            format!("{rate:.0}/s; ratio {:.2}", single / rate),
            "ahead",
            single > *rate,
        );
    }
    report(
        "64 callers",
        format!("{grouped:.0}/s; {:.1} times one caller", grouped / single),
        "4 or more",
        grouped >= 4.0 * single,
    );
    let remote = crowd as f64 / remote;
    let figure = format!("{remote:.0}/s; ratio to in-process {:.2}", remote / grouped);
    report("64 clients over HTTP", figure, "0.5 or more", remote >= 0.5 * grouped);

    let (ours, floor) =
        (Ours::create(scratch.join("rebuild")), Floor::open(&scratch.join("rebuild.db")));
    block_on(ours.fill(REBUILT, REBUILT));
    floor.append(REBUILT);
    let audit = ours.audit();
    let [folded, bare] = race(
        21,
        [&mut || drop(audit.state_at(audit.length().unwrap()).unwrap()), &mut || floor.rebuild()],
    );
    let figure = format!(
        "{:.1} ms; the floor {:.1} ms; ratio {:.2}",
        folded * 1e3,
        bare * 1e3,
        folded / bare
    );
    report("Rebuilding 10,000 events", figure, "2 or less", folded <= 2.0 * bare);
    for (name, _, time) in &peers {
        let (figure, least) = (
            format!("{:.0} ms; {:.1} times ours", time * 1e3, time / folded),
            if *name == "cqrs-es" { 5.0 } else { 1.0 },
        );
        report(
            &format!("The same against {name}"),
            figure,
            &format!("{least} or more"),
            *time >= least * folded,
        );
    }
    if peers.len() < 3 {
        println!("\n`tests/benches/peers/install` adds the peers.");
    }
}

/// Runs one job in a process of its own: its seconds, and its peak resident megabytes.
fn alone(job: &str, ours: &Ours) -> (f64, f64) {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--alone", job])
        .arg(&ours.root)
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn run_alone(job: &str, ours: &Ours) {
    let (start, audit) = (Instant::now(), ours.audit());
    match job {
        "replay" => assert_eq!(audit.replay().unwrap().difference, None),
        "verify" => drop(audit.verify().unwrap()),
        _ => drop(audit.export(|line| Ok(_ = std::hint::black_box(line))).unwrap()),
    }
    println!(
        "[{}, {}]",
        start.elapsed().as_secs_f64(),
        peak_megabytes(std::process::id()).unwrap()
    );
}

/// Only Linux has this file.
fn peak_megabytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse::<f64>().ok()? / 1e3)
}

fn long_logs(scratch: &Path) {
    let [small, tenth, large] =
        ["small", "tenth", "large"].map(|name| Ours::create(scratch.join(name)));
    let [few, _, many] = [(&small, 1_000), (&tenth, MILLION / 10), (&large, MILLION)]
        .map(|(ours, total)| block_on(ours.fill(total, total / 10)));
    let floor = Floor::open(&scratch.join("large.db"));
    floor.append(MILLION);

    let audit = large.audit();
    let [checked, bare] = race(3, [&mut || drop(audit.verify().unwrap()), &mut || floor.verify()]);
    let (length, ratio) = (audit.length().unwrap().0, bare / checked);
    drop(audit);
    report(
        "Verifying a million events",
        format!("{checked:.2} s; the floor {bare:.2} s; ratio of rates {ratio:.2}"),
        "0.7 or more",
        ratio >= 0.7,
    );

    let [short, long] = race(
        257,
        [&mut || block_on(small.open_restore_and_check(few)), &mut || {
            block_on(large.open_restore_and_check(many))
        }],
    );
    let figure = format!(
        "{:.2} ms; with 1,000 events {:.2} ms; ratio {:.2}",
        long * 1e3,
        short * 1e3,
        long / short
    );
    report(
        "Open, restore and one verdict on a million",
        figure,
        "1.3 or less",
        long <= 1.3 * short,
    );

    for job in ["replay", "verify", "export"] {
        let ((short, _), (long, megabytes)) = (alone(job, &tenth), alone(job, &large));
        let figure =
            format!("{megabytes:.0} MB; {long:.2} s, {:.1} times that of 100,000", long / short);
        report(
            &format!("`{job}` of a million"),
            figure,
            "under 50 MB; about 10 times",
            megabytes < 50.0 && long < 13.0 * short,
        );
    }
    let bytes = std::fs::metadata(large.root.join("home/log.db")).unwrap().len() / length;
    report(
        "Disk",
        format!("{bytes} bytes an event, 98% of them receipts, with the cache"),
        "600 or less",
        bytes <= 600,
    );
    drop(floor);
    hook::measure(&large, &scratch.join("large.db"));
    sync::measure(&large);
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [flag, job, root] = &arguments[..]
        && flag == "--alone"
    {
        let ours = Ours { root: root.into() };
        return if job == "first-turn" { files::first_turn(&ours) } else { run_alone(job, &ours) };
    }
    // The build folder is on a real disk, where the system's temporary folder may be in memory.
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    println!("| Work | Measured | Target | |\n|---|---|---|---|");
    let is_given = |word: &str| arguments.iter().any(|argument| argument == word);
    if is_given("files") {
        return files::measure(scratch.path());
    }
    if is_given("rules") {
        return rules::measure(scratch.path());
    }
    if is_given("exec") {
        return confinement::measure(scratch.path());
    }
    if is_given("views") {
        return views::measure(scratch.path());
    }
    short_logs(scratch.path());
    if !is_given("quick") {
        long_logs(scratch.path());
        files::measure(scratch.path());
        rules::measure(scratch.path());
        confinement::measure(scratch.path());
        views::measure(scratch.path());
    }
}
