"""Syncing a heavy user's history, beside `restic` with the same files, through one S3 server on loopback (SeaweedFS).

The sessions are in the store and indexed beforehand, as the daemon keeps them. Each round has a new prefix. pifold's
time includes setting that up, and restic's leaves out `restic init`. Bytes and requests are counted by a relay in
front of the server. A turn is twelve entries, added to the largest session.
"""

import itertools
import json
import os
import re
import shutil
import socket
import socketserver
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Bench, Figure, Store, medians
from harness.corpus import describe, heavy_use
from harness.timing import seconds

PASSPHRASE = "correct horse battery staple"
TURN_ENTRIES = 12
TURNS = 40


@dataclass
class Traffic:
    sent_bytes: int = 0
    requests: int = 0


@contextmanager
def s3_server() -> Iterator[dict[str, str]]:
    """Gives the variables for it."""
    with subprocess.Popen([ROOT / "tools/s3-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        yield json.loads(server.stdout.readline())["env"]


@contextmanager
def relay(endpoint: str, traffic: Traffic) -> Iterator[str]:
    """Gives an endpoint that leads to `endpoint`, and adds what is sent through it to `traffic`."""
    host, port = endpoint.removeprefix("http://").split(":")

    def pump(source: socket.socket, sink: socket.socket, counts: Traffic) -> None:
        with suppress(OSError):
            while data := source.recv(1 << 16):
                counts.sent_bytes += len(data)
                counts.requests += len(re.findall(rb" HTTP/1\.1\r\n", data))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection((host, int(port))) as server:
                threading.Thread(target=pump, args=(server, self.request, Traffic()), daemon=True).start()
                pump(self.request, server, traffic)

    with socketserver.ThreadingTCPServer((host, 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        try:
            yield f"http://{host}:{listener.server_address[1]}"
        finally:
            listener.shutdown()


@dataclass(frozen=True)
class Machine:
    store: Store
    variables: dict[str, str]

    def sync(self, remote: str, **variables: str) -> None:
        self.store.pifold("sync", remote, variables={**self.variables, "PIFOLD_SYNC_KEY": PASSPHRASE, **variables})

    def counted_sync(self, remote: str) -> Traffic:
        traffic = Traffic()
        with relay(self.variables["AWS_ENDPOINT_URL"], traffic) as endpoint:
            self.sync(remote, AWS_ENDPOINT_URL=endpoint)
        return traffic


def first_syncs(machine: Machine, sessions: Path, cache: Path) -> Figure:
    numbers = itertools.count()

    def ours() -> float:
        return seconds(lambda: machine.sync(f"s3://test/pifold-{next(numbers)}"))

    def theirs() -> float:
        repository = f"s3:{machine.variables['AWS_ENDPOINT_URL']}/test/restic-{next(numbers)}"
        env = {**os.environ, **machine.variables, "RESTIC_PASSWORD": PASSPHRASE, "RESTIC_CACHE_DIR": str(cache)}
        restic = ["restic", "--quiet", "--repo", repository]
        subprocess.run([*restic, "init"], env=env, check=True, stdout=subprocess.DEVNULL)
        return seconds(lambda: subprocess.run([*restic, "backup", str(sessions)], env=env, check=True))

    our_time, their_time = medians(ours, theirs, rounds=3)
    return Figure(f"A first sync of {describe(sessions)}", "s", our_time, "restic backup", their_time, at_most=2)


def turns(machine: Machine, remote: str, session: Path, source: Path) -> Iterator[Figure]:
    lines = iter(source.read_bytes().splitlines(keepends=True)[1:])

    def take_turn() -> None:
        with session.open("ab") as file:
            file.writelines(itertools.islice(lines, TURN_ENTRIES))

    sent_kb = []
    for _ in range(TURNS):
        take_turn()
        sent_kb.append(machine.counted_sync(remote).sent_bytes / 1e3)
    yield Figure("Sent after one more turn", "kB", sent_kb[0], at_most=1000)
    yield Figure(f"The most in {TURNS} turns, one of which merges small packs", "kB", max(sent_kb), at_most=1000)

    # The daemon repacks as it leaves.
    log = machine.store.agent / "pifold/log"
    before = set(log.iterdir())
    machine.store.pifold("stop")
    if before <= set(log.iterdir()):
        raise RuntimeError("the log was not repacked")
    take_turn()
    yield Figure("Sent after a repack and a turn", "kB", machine.counted_sync(remote).sent_bytes / 1e3, at_most=1000)


def run(bench: Bench) -> Iterator[Figure]:
    sessions, remote = heavy_use(bench), "s3://test/pifold-0"
    with s3_server() as variables, bench.store() as store, bench.store() as small_store:
        machine, small = Machine(store, variables), Machine(small_store, variables)
        # Its own copy, since a session grows here.
        shutil.copytree(sessions, store.agent / "sessions")
        store.pifold("index")
        yield first_syncs(machine, sessions, bench.scratch / "restic-cache")

        largest = max((store.agent / "sessions").iterdir(), key=lambda file: file.stat().st_size)
        yield from turns(machine, remote, largest, bench.session(entries=(TURNS + 1) * TURN_ENTRIES))

        shutil.copytree(bench.sessions(entries=10), small_store.agent / "sessions")
        small.sync("s3://test/small")
        ours, theirs = machine.counted_sync(remote).requests, small.counted_sync("s3://test/small").requests
        yield Figure("Requests with nothing new", "", ours, "with one small session", theirs, at_most=1)
