"""The sessions of a heavy user, and the text in them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .bench import Bench

FILES = 3000
ENTRIES = 180


def heavy_use(bench: Bench) -> Path:
    """A folder of about 1 GB."""
    return bench.sessions(files=FILES, entries=ENTRIES)


def describe(folder: Path) -> str:
    sizes = [file.stat().st_size for file in folder.iterdir()]
    return f"{sum(sizes) / 1e9:.2f} GB in {len(sizes):,} files"


def texts(file: Path) -> Iterator[str]:
    """What pifold indexes of each message: its prose, thinking, command, and the strings in its calls."""
    for line in file.read_bytes().splitlines():
        message = json.loads(line).get("message", {})
        parts = [message.get("command"), message.get("output")]
        content = message.get("content", [])
        for block in [{"text": content}] if isinstance(content, str) else content:
            parts += [block.get(key) for key in ("text", "thinking", "name", "arguments")]
        if text := "\n".join(strings(parts)):
            yield text


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
