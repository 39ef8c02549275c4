"""`quod server`."""

from __future__ import annotations

import argparse
import sys
from contextlib import redirect_stdout

from checks.cache.disk import DiskCache
from checks.cli.console import ALL_WELL
from checks.cli.workers import collect_seldom


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="use standard input and output, as it does anyway")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache on disk")


def run(options: argparse.Namespace) -> int:
    from checks.server.protocol import Server

    cache = DiskCache() if options.no_cache else DiskCache.of_user()
    cache.prune()
    collect_seldom()
    # pygls closes its channel at the end, and nothing else may be written among the messages.
    with open(sys.stdout.fileno(), "wb", closefd=False) as channel, redirect_stdout(sys.stderr):
        Server(cache).start_io(sys.stdin.buffer, channel)
    return ALL_WELL
