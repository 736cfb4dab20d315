"""A fake in a process of its own, so that a benchmark does not measure the fake's work."""

import json
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.servers.fake import STATS_PATH


@dataclass(frozen=True)
class LaunchedFake:
    settings: dict
    stats_url: str

    def take_stats(self):
        """`requests`, `peak_concurrency` and `statuses` since the last call."""
        # The certificate of a fake that speaks HTTPS is its own.
        return httpx.delete(self.stats_url, trust_env=False, verify=False).json()


@contextmanager
def launched(provider, *, latency_ms=0, fail_one_in=0):
    """For a provider that is reached over HTTP."""
    options = [f"--latency-ms={latency_ms}", f"--fail-one-in={fail_one_in}"]
    with subprocess.Popen(
        [sys.executable, "-m", "tests.servers", provider, *options],
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            ready = process.stdout.readline()
            assert ready, f"the {provider} fake did not start:\n{process.stderr.read()}"
            notice = next(line for line in process.stderr if STATS_PATH in line)
            yield LaunchedFake(json.loads(ready), notice.split()[-1])
        finally:
            process.terminate()
            _, errors = process.communicate()
    assert process.returncode == 0, errors
