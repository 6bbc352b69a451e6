"""Tells a folder on the network from one on a disk of this machine."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

_MOUNT_TABLE = "/proc/self/mounts"
# 9p is how WSL reaches the drives of Windows.
_NETWORK_TYPES = frozenset(
    {"9p", "afpfs", "afs", "beegfs", "ceph", "cifs", "davfs", "glusterfs", "gpfs", "lustre"}
    | {"nfs", "nfs4", "rclone", "smb3", "smbfs", "sshfs", "vboxsf", "webdav"}
)


def is_on_network(folder: str) -> bool:
    """For a path with its links resolved, which on Windows also spells out a mapped drive."""
    if sys.platform == "win32":
        return re.match(r"(?i)\\\\(?![?.]\\(?!UNC\\))", folder) is not None
    return any(
        kind.removeprefix("fuse.") in _NETWORK_TYPES for _, kind in mounts_around(folder)[:1]
    )


def mounts_around(folder: str) -> list[tuple[str, str]]:
    """The mount that holds a folder, then those inside it. Empty if the first is not known."""
    inside, holder, below = os.path.join(folder, ""), ("", ""), []
    for point, kind in _mounts(folder):
        # Of two mounts at one point, the later hides the earlier.
        if inside.startswith(os.path.join(point, "")) and len(point) >= len(holder[0]):
            holder = point, kind
        elif point.startswith(inside):
            below.append((point, kind))
    return [holder, *below] if holder[0] else []


def _mounts(folder: str) -> Iterator[tuple[str, str]]:
    """Each mount point, with the type of its file system."""
    with suppress(OSError):
        if sys.platform != "darwin":
            with open(_MOUNT_TABLE, "rb") as file:
                rows = re.findall(rb"(?m)^\S* (\S+) (\S+) ", file.read())
            for point, kind in rows:
                point = point.decode("unicode_escape").encode("latin-1")  # a space is \040
                yield os.fsdecode(point), os.fsdecode(kind)
        elif (device := os.stat(folder).st_dev) != os.stat("/Library").st_dev:
            yield from re.findall(r"(?m)^.+? on (/.*) \((\w+)[^(]*$", _listed_by_macos(device))


@cache  # by device, so a server sees a volume that is mounted later
def _listed_by_macos(_device: int) -> str:
    import subprocess

    return os.fsdecode(subprocess.run(["/sbin/mount"], input=b"", capture_output=True).stdout)
