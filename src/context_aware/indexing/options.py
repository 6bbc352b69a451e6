"""The options of an index update: progress, cancellation and where files are parsed."""

from collections.abc import Callable
from typing import NamedTuple


class IndexOptions(NamedTuple):
    progress: Callable[[int, int], None] | None  # files done, files to do
    check: Callable[[], None]  # called often; raises to stop the work
    keeps_worker: bool  # one process stays for the next change, until `processes.end_spare`
    scheduler: str | None = None  # the address of a Dask cluster that does the parsing
