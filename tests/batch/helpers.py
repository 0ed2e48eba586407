"""Inputs, misbehaving rules and waiting, for the tests of batches."""

import json
import random
import sys
import time
from pathlib import Path

JA = [sys.executable, "-m", "ja_solver"]


def write_elections(folder, count, seed=0):
    """Small random PrefLib files."""
    folder.mkdir(exist_ok=True)
    chance = random.Random(seed)
    for number in range(count):
        orders = [f"1: {','.join(map(str, chance.sample(range(1, 6), 5)))}" for _ in range(4)]
        (folder / f"{number:03}.soc").write_text("\n".join(["# NUMBER ALTERNATIVES: 5", *orders]))
    return sorted(folder.glob("*.soc"))


def write_votes(folder, **ballots):
    """A scenario for each name, with one ballot on two free issues."""
    folder.mkdir(exist_ok=True)
    for name, ballot in ballots.items():
        (folder / f"{name}.toml").write_text(f'issues = ["p", "q"]\nballots = ["{ballot}"]\n')
    return folder


def statuses(batch):
    return {Path(keys["file"]).stem: keys["status"] for keys in batch.to_dict()["results"]}


def journalled(path):
    """The answers that a journal has so far."""
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [line["answer"] for line in map(json.loads, lines) if "answer" in line]


def until(condition, seconds=90):
    """The first true value of the condition."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return value


def stalling(marker, release):
    """A rule that returns the first ballot, but for `11` writes its process id and waits for a file."""

    def stall(profile):
        import os
        import time

        if profile.judgments[0] == "11":
            marker.with_suffix(".draft").write_text(str(os.getpid()))
            marker.with_suffix(".draft").replace(marker)
            while not release.exists():
                time.sleep(0.02)
        return profile.judgments[0]

    return stall


def has_ended(pid):
    import psutil

    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
