"""Run a catalog on loopback until interrupted, and print the settings that publish to it."""

import argparse
import json
import signal
import sys
import time
from contextlib import contextmanager

from provisa_dagster.model.collector import collect_rarely
from tests.servers.fake import STATS_PATH
from tests.servers.harness import NotAvailable, harness_of, providers


def _count(text):
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("must be a whole number, 0 or more")
    return int(text)


def _arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.servers", description=__doc__)
    parser.add_argument("name", choices=providers(), metavar="NAME", help="one of: %(choices)s")
    parser.add_argument("--real", action="store_true", help="the vendor's server, not the fake")
    parser.add_argument(
        "--latency-ms", type=_count, default=0, metavar="N", help="wait so long before each answer"
    )
    parser.add_argument(
        "--fail-one-in", type=_count, default=0, metavar="N", help="answer so often with 429 or 503"
    )
    arguments = parser.parse_args()
    if arguments.real and (arguments.latency_ms or arguments.fail_one_in):
        parser.error("--latency-ms and --fail-one-in are for fakes")
    return arguments


@contextmanager
def _serving(arguments):
    harness = harness_of(arguments.name)
    if arguments.real:
        if harness.real is None:
            raise NotAvailable("this provider has none that runs locally")
        harness.obtain()
        with harness.real() as settings:
            yield settings
    elif harness.over_http:
        with harness.fake() as fake:
            fake.latency_ms, fake.keep_bodies = arguments.latency_ms, False
            fake.faults.fail_one_in = arguments.fail_one_in
            print(f"Request counts: {fake.url}{STATS_PATH}", file=sys.stderr, flush=True)
            yield fake.settings()
    else:
        with harness.fake() as fake:
            yield fake.settings()


def _interrupt(*_):
    for number in (signal.SIGINT, signal.SIGTERM):  # a second signal must not cut the clean-up
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt


def main():
    arguments = _arguments()
    collect_rarely()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    try:
        with _serving(arguments) as settings:
            print(json.dumps(settings), flush=True)
            while True:
                time.sleep(0.2)  # short, since the signal may have gone to another thread
    except KeyboardInterrupt:
        return 0
    except NotAvailable as reason:
        print(f"No real {arguments.name} server: {reason}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
