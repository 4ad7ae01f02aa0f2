"""Asking the daemon what the extension asks."""

import json
from collections.abc import Callable
from pathlib import Path

from .bench import Store


def daemon_cut(store: Store, file: Path) -> Callable[[], None]:
    """The request that /compact makes. The daemon keeps no summary, so each is rendered anew."""
    lines = file.read_bytes().splitlines()
    header, leaf = json.loads(lines[0]), json.loads(lines[-1])
    session = {
        "id": header["id"],
        "file": str(file),
        "leaf": leaf["id"],
        "cwd": header["cwd"],
    }
    caller = {
        **session,
        "provider": "example",
        "autoCompact": True,
        "tools": ["fold_recall"],
    }
    address = store.daemon()["socket"]

    def cut() -> None:
        answer = store.ask(address, {"decide": {"caller": caller, "trigger": "manual"}})
        if not any(made["isCut"] for made in answer["made"]):
            raise RuntimeError(f"the daemon did not cut {file}")

    return cut
