"""The `descent-lab` command."""

import argparse
import errno
import gc
import io
import os
import socket
import sys
import warnings
import webbrowser
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic.warnings import UnsupportedFieldAttributeWarning

from descent_lab import __version__
from descent_lab.config import Config
from descent_lab.errors import Refusal
from descent_lab.store import bulk, inventory
from descent_lab.store.database import Database, UnusableFolder
from descent_lab.store.datasets import DatasetStore

_PREFIX = "DESCENT_LAB_"
# The most that macOS grants.
_OPEN_FILES = 10_240


def main(arguments: Sequence[str] | None = None) -> None:
    flags = vars(parser().parse_args(arguments))
    config = _config(flags)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name or a path may hold letters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if flags["command"] == "runs":
            _runs(config, flags["delete"], flags["older_than"])
        elif flags["command"] == "lessons":
            _lessons(flags["folder"])
        else:
            with _listen(config) as listener:
                _serve(config, listener)
    except (UnusableFolder, Refusal) as error:
        sys.exit(str(error))


def parser() -> argparse.ArgumentParser:
    main_parser = argparse.ArgumentParser(
        prog="descent-lab",
        description="Serve Descent Lab.",
        epilog=f"Each flag can also be set as a variable, such as {_PREFIX}DATA_DIR.",
    )
    main_parser.add_argument("--version", action="version", version=__version__)
    _add_flags(main_parser, Config.model_fields)
    about = "list the runs in the data folder, or delete some"
    commands = main_parser.add_subparsers(dest="command")
    runs = commands.add_parser("runs", help=about, description=about)
    _add_flags(runs, ["data_dir"])
    runs.add_argument("--delete", nargs="+", default=[], metavar="ID", help="delete these runs or datasets")
    runs.add_argument(
        "--older-than",
        type=float,
        metavar="DAYS",
        help="delete the runs, shares and unused datasets that have not changed for so many days",
    )
    about = "write the lessons as a static site, which needs no server"
    commands.add_parser("lessons", help=about, description=about).add_argument("folder", type=Path)
    return main_parser


def _add_flags(target: argparse.ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        field = Config.model_fields[name]
        action = "store_true" if field.default is False else "append" if field.default == [] else "store"
        default = f" (default: {field.default})".replace("%", "%%") if field.default else ""
        target.add_argument(
            _flag(name), action=action, default=argparse.SUPPRESS, help=f"{field.description}{default}"
        )


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _config(flags: dict[str, Any]) -> Config:
    given: dict[str, Any] = {}
    for name, field in Config.model_fields.items():
        if name in flags:
            given[name] = flags[name]
        elif variable := os.environ.get(_PREFIX + name.upper()):
            given[name] = variable.split(",") if field.default == [] else variable
    try:
        return Config.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        sys.exit(
            f"{_flag(name)} cannot be {first['input']!r}: it takes {Config.model_fields[name].description}."
        )


def _runs(config: Config, delete: list[str], older_than: float | None) -> None:
    with closing(Database(config.data_dir, config.quota_bytes)) as database:
        if delete or older_than is not None:
            _say(f"Deleted {len(inventory.prune(database, delete, older_than))}.")
        else:
            _say("\n".join(inventory.listing(database)))


def _say(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        # The reader has gone, as `head` does. Windows calls that EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise
        # Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _lessons(folder: Path) -> None:
    from descent_lab.api.lesson_site import write_site

    print("Playing the lessons' runs. A first start also compiles the solvers.", flush=True)
    try:
        print(f"Wrote {write_site(folder)} lessons. Open {folder / 'index.html'}, or publish the folder.")
    except OSError as error:
        sys.exit(f"Cannot write the site to {folder} ({error.strerror}); choose another folder.")


def _serve(config: Config, listener: socket.socket) -> None:
    database = Database(config.data_dir, config.quota_bytes)
    with closing(database):
        bulk.recover(DatasetStore(database))
    _raise_open_file_limit()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(config.host, config.host)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}{config.root_path}/"

    import uvicorn
    from uvicorn.supervisors import Multiprocess

    options = uvicorn.Config(
        partial(_worker_app, config),
        factory=True,
        workers=config.workers,
        # Paths hold the ids of runs, which are their keys.
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,
    )
    _say(f"Descent Lab is at {url} (data in {config.data_dir}). Press Ctrl-C to stop.")
    if config.open:
        webbrowser.open(url)
    try:
        if config.workers > 1:
            Multiprocess(options, sockets=[listener]).run()
        else:
            uvicorn.Server(options).run([listener])
    except KeyboardInterrupt:
        pass


def _raise_open_file_limit() -> None:
    """Each student holds several connections, and macOS starts a program with only 256 open files."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _listen(config: Config) -> socket.socket:
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        listener = socket.create_server((config.host, config.port), family=family, backlog=2048)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown address"
        sys.exit(f"Cannot listen on {config.host}:{config.port} ({reason}); choose another --port or --host.")
    # Accepted connections inherit this. Without it, each answer would wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _worker_app(config: Config) -> Any:
    # Imports and big JSON bodies make many objects, which the default would scan again and again.
    gc.set_threshold(100_000)
    # Imported late, so that --help and `runs` need not wait for numba.
    from descent_lab.main import create_app

    # A light request needs the GIL several times, and by default waits 5 ms for it each time.
    sys.setswitchinterval(0.001)
    # FastAPI mutes this one itself, but not thread-safely, so it would slip out while numba compiles.
    warnings.simplefilter("ignore", UnsupportedFieldAttributeWarning)
    return create_app(config)
