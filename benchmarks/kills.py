"""What a server keeps through many kills."""

import tempfile
from pathlib import Path

from benchmarks.harness import Options, Section
from scripts.stress.kills import kill_repeatedly


def measure(options: Options) -> list[Section]:
    kills = 5 if options.quick else 50
    with tempfile.TemporaryDirectory() as folder:
        ledger = kill_repeatedly(Path(folder), kills)
    method = (
        "Three clients step, upload and fit at once, and the server gets SIGKILL at a seeded moment. After "
        "the last restart, every answered request is looked up, and every stored run and dataset is stepped."
    )
    header = ["kills", "answered", "files cut off in mid-write", "lost", "unreadable", "partial files left"]
    answered = f"{len(ledger.states) + len(ledger.datasets):,}"
    row = [kills, answered, ledger.interrupted_writes, ledger.lost, ledger.unreadable, ledger.stray_files]
    return [Section("Kills", method, header, [row])]
