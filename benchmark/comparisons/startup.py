"""Pi's start, from its launch in RPC mode until it answers `get_state`, with and without the extension.

The daemon is running, as it is for all but the first Pi of a working day. Medians of 100 rounds.

Pi pays for loading any extension, so the goal is set against one that does nothing. At the start pifold loads only its
tool, its command and its hooks. It loads the rest, and reaches the daemon, 50 ms after the session opens. That work is
not in this figure, and a prompt that comes sooner, as under `pi -p`, waits for it.
"""

import json
import subprocess
import time
from collections.abc import Iterator
from functools import partial

from harness import ROOT, Bench, Figure, Store, medians

ROUNDS = 100


def seconds_to_start(store: Store) -> float:
    command = [str(ROOT / "node_modules/.bin/pi"), "--mode", "rpc"]
    began = time.perf_counter()
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command,
        cwd=store.agent,
        env={**store.env, "PI_OFFLINE": "1"},
        stdin=pipe,
        stdout=pipe,
        stderr=subprocess.DEVNULL,
    ) as pi:
        assert pi.stdin and pi.stdout
        pi.stdin.write(b'{"type":"get_state"}\n')
        pi.stdin.flush()
        next(line for line in pi.stdout if json.loads(line)["type"] == "response")
        taken = time.perf_counter() - began
        pi.communicate()
    return taken


def run(bench: Bench) -> Iterator[Figure]:
    with bench.store() as ours, bench.store() as bare, bench.store() as idle:
        ours.pifold("setup")
        ours.daemon()
        (idle.agent / "extensions").mkdir()
        (idle.agent / "extensions/idle.ts").write_text("export default (): void => {};\n")
        sides = (partial(seconds_to_start, store) for store in (ours, bare, idle))
        with_ours, alone, with_idle = (1000 * seconds for seconds in medians(*sides, rounds=ROUNDS))
    yield Figure("Pi's start with pifold", "ms", with_ours, "Pi alone", alone)
    yield Figure("Pi's start with pifold", "ms", with_ours, "Pi with an empty extension", with_idle, at_most=1.02)
