"""Timing a job or a command, and printing tables in Markdown."""

import subprocess
import sys
import time
from pathlib import Path

DISCRIM = str(Path(sys.executable).with_name("discrim"))


def timed(job, budget=1.0):
    """The best time of several runs, and the result."""
    times = []
    while len(times) < 2 or (sum(times) < budget and len(times) < 200):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
        if times[0] > 5 * budget:
            break
    return min(times), result


def line(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def heading(*cells):
    print()
    line(*cells)
    line(*["---"] * len(cells))


def seconds(t):
    return f"{t * 1000:.3g} ms" if t < 0.9995 else f"{t:.3g} s"


def report(work, ours, peer, theirs, target=None):
    ratio = theirs / ours
    goal = "" if target is None else f"{target:.3g}" + (" **missed**" if ratio < target else "")
    line(work, seconds(ours), peer, seconds(theirs), f"{ratio:.3g}", goal)


def race(work, ours, peer, theirs, target=None, agree=None):
    (t, a), (u, b) = timed(ours), timed(theirs)
    assert agree is None or agree(a, b), f"{work}: the answers differ"
    report(work, t, peer, u, target)


RACE = "Work", "discrim", "Peer", "Peer's time", "Times faster", "Target"


def command(*words):
    """Seconds, peak resident memory, and standard output."""
    # A child's peak starts from its parent's, so a small process in between does the measuring.
    watch = (
        "import resource as r, subprocess as s, sys, time; t = time.perf_counter(); "
        "s.run(sys.argv[1:], check=True); print(time.perf_counter() - t, "
        "r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-c", watch, *map(str, words)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    *out, last = done.stdout.splitlines()
    return float(last.split()[0]), f"{int(last.split()[1]) / 1024:,.0f} MB", "\n".join(out)
