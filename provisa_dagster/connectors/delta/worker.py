"""Runs deltalake in a process of its own.

Its native code cannot be interrupted, and takes credentials from the environment. A process can
be ended at a time limit, and given an empty environment.
"""

import json
import multiprocessing
import os
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Self, TypeVar

from provisa_dagster.transport.credential import scrub
from provisa_dagster.transport.failures import Refused
from provisa_dagster.transport.halt import checkpoint

T = TypeVar("T")
_NAP_SECONDS = 0.2
_LONGEST_REASON = 400
# What goes wrong before any row is read, and so cannot quote one.
_OF_THE_QUERY = re.compile(r"(Schema error|SQL error|Error during planning):.*")


@dataclass(frozen=True, slots=True)
class Address:
    uri: str
    options: Mapping[str, str] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Description:
    id: str
    comment: str | None
    fields: list[dict[str, Any]]


class Worker:
    def __init__(self, seconds: float, ca_bundle: Path | None) -> None:
        self._seconds, self._ca_bundle = seconds, ca_bundle
        self._running: tuple[BaseProcess, Connection] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._running:
            (process, pipe), self._running = self._running, None
            process.kill()  # it may have inherited an ignored SIGTERM
            process.join()
            pipe.close()

    def describe(self, address: Address) -> Description:
        return self._call(_describe, address)

    def rows(self, sql: str, tables: Mapping[str, Address]) -> list[tuple[Any, ...]]:
        return self._call(_rows, sql, tables)

    def _call(self, function: Callable[..., T], *arguments: object) -> T:
        checkpoint()
        try:
            pipe = self._running[1] if self._running else self._start()
            pipe.send((function, arguments))
            answer: T | Exception = self._answer(pipe)
        except BaseException as error:
            self.__exit__()  # or its late answer would be taken for the next call's
            if isinstance(error, EOFError | ConnectionError):
                raise Refused("the process that read it ended, perhaps out of memory") from None
            raise
        if isinstance(answer, Refused):
            # Only this process knows the secrets.
            raise Refused(scrub(str(answer))[:_LONGEST_REASON])
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _start(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, self._ca_bundle), daemon=True)
        with theirs:
            process.start()
        self._running = (process, ours)
        ours.recv()  # so that no query's time is spent on starting
        return ours

    def _answer(self, pipe: Connection) -> Any:
        deadline = time.monotonic() + self._seconds
        while not pipe.poll(_NAP_SECONDS):
            checkpoint()
            if time.monotonic() > deadline:
                raise Refused(f"it took over {self._seconds:g} seconds; raise `timeout_seconds`")
        return pipe.recv()


def _serve(pipe: Connection, ca_bundle: Path | None) -> None:
    os.environ.clear()
    if ca_bundle:
        os.environ["SSL_CERT_FILE"] = str(ca_bundle)
    import deltalake  # noqa: F401

    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        pipe.send("ready")
        while True:
            function, arguments = pipe.recv()
            try:
                answer = function(*arguments)
            except Exception as error:
                answer = error
            pipe.send(answer)


def _open(address: Address) -> Any:
    from deltalake import DeltaTable

    try:
        return DeltaTable(address.uri, storage_options=dict(address.options))
    except Exception as error:
        # The log holds each file's least and greatest values, and a parser may quote it.
        is_of_the_log = re.search("json|parquet|arrow|pars", str(error), re.IGNORECASE)
        raise Refused("its log is damaged" if is_of_the_log else _plain(error)) from None


def _describe(address: Address) -> Description:
    table = _open(address)
    about = table.metadata()
    return Description(about.id, about.description, json.loads(table.schema().to_json())["fields"])


def _rows(sql: str, tables: Mapping[str, Address]) -> list[tuple[Any, ...]]:
    from deltalake import QueryBuilder

    opened = {name: _open(address) for name, address in tables.items()}
    try:
        query = QueryBuilder()
        for name, table in opened.items():
            query.register(name, table)
        # Inside a query, a statement that writes does not parse.
        answer = query.execute(f"SELECT * FROM ({sql}\n)").read_all()
        return list(zip(*(column.to_pylist() for column in answer.columns), strict=True))
    except Exception as error:
        said = _OF_THE_QUERY.search(_plain(error))
        raise Refused(said[0] if said else "the query failed while reading rows") from None


def _plain(error: Exception) -> str:
    return " ".join(re.sub(r"\x1b\[[\d;]*m|↳", "", str(error)).split())
