"""The built programs, generated sessions and scratch stores."""

import json
import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "target/release"


@dataclass(frozen=True)
class Store:
    """An agent folder with a store of its own."""

    agent: Path

    @property
    def env(self) -> dict[str, str]:
        return {**os.environ, "PI_CODING_AGENT_DIR": str(self.agent)}

    def pifold(self, *arguments: str | Path, variables: dict[str, str] | None = None) -> str:
        command, env = [PROGRAMS / "pifold", *arguments], {**self.env, **(variables or {})}
        return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout

    def daemon(self) -> dict[str, Any]:
        """Starts the daemon if need be, and gives its `socket` and `pid`."""
        address: dict[str, Any] = json.loads(self.pifold("connect"))
        return address

    @staticmethod
    def ask(address: str, request: dict[str, Any]) -> Any:
        """Sends one request, as the extension would."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(address)
            connection.sendall(json.dumps({"v": 1, "request": request}).encode() + b"\n")
            reply = json.loads(connection.makefile("rb").readline())
        if "ok" not in reply:
            raise RuntimeError(reply["error"])
        return reply["ok"]


@dataclass(frozen=True)
class Bench:
    """One run's scratch folder."""

    scratch: Path
    programs: Path = PROGRAMS

    def sessions(self, *, entries: int, files: int = 1, flags: tuple[str, ...] = ()) -> Path:
        """A folder of generated sessions, made once a run."""
        folder = self.scratch / "-".join(["sessions", str(files), str(entries), *flags])
        if not folder.exists():
            sizes = ["--files", str(files), "--entries", str(entries)]
            command: list[str | Path] = [self.programs / "pifold-generate", folder, *sizes, *flags]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return folder

    def session(self, *, entries: int, flags: tuple[str, ...] = ()) -> Path:
        """One generated session with no branches."""
        return next(self.sessions(entries=entries, flags=("--linear", *flags)).rglob("*.jsonl"))

    @contextmanager
    def store(self, **settings: object) -> Iterator[Store]:
        """An empty store, whose daemon is stopped afterwards. Search by meaning is off unless asked for."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            store = Store(Path(folder))
            (store.agent / "pifold.json").write_text(json.dumps({"semantic": False, **settings}))
            try:
                yield store
            finally:
                store.pifold("stop")
