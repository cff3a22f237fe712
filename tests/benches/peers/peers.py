"""Time a Python peer: single durable appends, and the rebuild of one long stream."""

import argparse
import json
import sqlite3
import statistics
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate
from eventsourcing.sqlite import SQLiteApplicationRecorder
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.sqlite import SqliteSaver

# Makes an event about 300 bytes of JSON.
TEXT = "x" * 280
REBUILDS = 5


def check_durable(cursor: Any) -> None:
    """Takes a cursor of sqlite3 or of eventsourcing, which share no base class."""
    found = []
    for pragma in ("journal_mode", "synchronous"):
        cursor.execute(f"PRAGMA {pragma}")
        found.append(cursor.fetchone()[0])
    if found != ["wal", 2]:
        raise SystemExit(f"expected wal and synchronous=2 (FULL), got {found}")


def per_second(append: Callable[[int], None], appends: int) -> float:
    start = time.perf_counter()
    for n in range(appends):
        append(n)
    return appends / (time.perf_counter() - start)


def median_ms(rebuild: Callable[[], int], events: int) -> float:
    """Times `rebuild`, which returns how many bytes of text it folded."""
    times = []
    for _ in range(REBUILDS):
        start = time.perf_counter()
        text_bytes = rebuild()
        times.append((time.perf_counter() - start) * 1000)
        if text_bytes != events * len(TEXT):
            raise SystemExit("the rebuild did not fold every event")
    return statistics.median(times)


class Checkpoints:
    """One LangGraph thread. A checkpoint holds one event and not the growing
    history, which is the cheapest case for a store of snapshots."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.saver = SqliteSaver(connection)
        self.saver.setup()
        self.thread: RunnableConfig = {"configurable": {"thread_id": "1", "checkpoint_ns": ""}}
        self.latest = self.thread

    def append(self, n: int) -> None:
        checkpoint = empty_checkpoint()
        checkpoint["channel_values"] = {"n": n, "text": TEXT}
        self.latest = self.saver.put(self.latest, checkpoint, {}, {})

    def rebuild(self) -> int:
        return sum(
            len(saved.checkpoint["channel_values"]["text"])
            for saved in self.saver.list(self.thread)
        )


def time_langgraph(folder: Path, appends: int, events: int) -> tuple[float, float]:
    with closing(sqlite3.connect(folder / "appends.db")) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")
        rate = per_second(Checkpoints(connection).append, appends)
        check_durable(connection.cursor())

    with closing(sqlite3.connect(folder / "rebuild.db")) as connection:
        # The saver commits every checkpoint, and the untimed fill need not be durable.
        connection.execute("PRAGMA synchronous=OFF")
        checkpoints = Checkpoints(connection)
        for n in range(events):
            checkpoints.append(n)
        return rate, median_ms(checkpoints.rebuild, events)


# The ignores apply only where the peers are not installed and the bases are Any.
class Tally(Aggregate):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        self.text_bytes = 0

    class Noted(Aggregate.Event):  # type: ignore[misc, unused-ignore]
        n: int
        text: str

        def apply(self, aggregate: Any) -> None:
            aggregate.text_bytes += len(self.text)

    def note(self, n: int) -> None:
        self.trigger_event(self.Noted, n=n, text=TEXT)


def open_application(path: Path) -> Application[UUID]:
    # Snapshots and the aggregate cache are off by default.
    return Application(
        env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(path)}
    )


def time_eventsourcing(folder: Path, appends: int, events: int) -> tuple[float, float]:
    app = open_application(folder / "appends.db")
    assert isinstance(app.recorder, SQLiteApplicationRecorder)
    datastore = app.recorder.datastore
    # The library turns WAL on itself, but has no setting for synchronous.
    with datastore.get_connection(commit=True) as first, first.cursor() as cursor:
        cursor.execute("PRAGMA synchronous=FULL")
    # The aggregate stays in memory, so an append reloads nothing.
    tally = Tally()
    app.save(tally)

    def append(n: int) -> None:
        tally.note(n)
        app.save(tally)

    rate = per_second(append, appends)
    with datastore.get_connection(commit=True) as last, last.cursor() as cursor:
        if last is not first:
            raise SystemExit("the pool changed connections during the appends")
        check_durable(cursor)
    app.close()

    reader = open_application(folder / "rebuild.db")
    long = Tally()
    for n in range(events):
        long.note(n)
    reader.save(long)

    def rebuild() -> int:
        rebuilt: Tally = reader.repository.get(long.id)
        return rebuilt.text_bytes

    rebuild_ms = median_ms(rebuild, events)
    reader.close()
    return rate, rebuild_ms


def main() -> None:
    peers = {"langgraph": time_langgraph, "eventsourcing": time_eventsourcing}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("folder", type=Path)
    parser.add_argument("appends", type=int)
    parser.add_argument("events", type=int)
    args = parser.parse_args()
    if args.appends < 1 or args.events < 1:
        parser.error("appends and events must be at least 1")
    if not args.folder.is_dir() or any(args.folder.iterdir()):
        parser.error("folder must exist and be empty")
    rate, rebuild = peers[args.peer](args.folder, args.appends, args.events)
    figures = {"appends_per_second": round(rate, 1), "rebuild_ms": round(rebuild, 3)}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
