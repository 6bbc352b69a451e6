"""What a pack starts from."""

from msgspec import Struct


class Request(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Also a part of the saved sets' format."""

    task: str = ""
    diff: bool = False
    base: str = ""
    commit: str = ""
    last_change: str = ""
    trace: str = ""
