"""Results on disk, which are believed only if this user's copy of this very code wrote them.

An entry is a file whose name and content are signed. The signing key is made from three things: a secret that only
the user can read, the inode and change time of the secret's file, and Quod's own code. A cache that arrives with a
repository or an archive cannot match the second, whoever knows the first. Every failure is only a miss.
"""

from __future__ import annotations

import hashlib
import hmac
import os
import pickle
import re
import stat
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from checks.documents.formats.files import fingerprint

MAX_BYTES = 500_000_000
_SECRET_BYTES = 32
_LIBRARIES = ("flint", "z3", "sympy", "mpmath", "markdown_it", "mdit_py_plugins", "chardet", "latex2mathml")
_ENTRY = re.compile(r"[0-9a-f]{64}\.quod\w*")


@dataclass(frozen=True)
class DiskCache:
    folder: Path | None = None  # with none, it remembers nothing
    key: bytes = b""

    @classmethod
    def of_user(cls) -> DiskCache:
        from platformdirs import user_cache_path

        try:
            home = os.environ.get("XDG_CACHE_HOME")
            folder = Path(home).absolute() / "quod" if home else user_cache_path("quod", appauthor=False)
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return cls(folder, hashlib.sha256(_secret(folder) + code_digest()).digest())
        except (OSError, RuntimeError):
            return cls()

    def get(self, name: str) -> Any:
        """What was put under this name, or None if it is missing or any file that it came from has changed."""
        if self.folder is None:
            return None
        path = self._path(self.folder, name)
        try:
            data = path.read_bytes() if path.is_file() else b""
        except OSError:
            return None
        signature, content = data[:32], data[32:]
        if not hmac.compare_digest(signature, self._signed(path.name.encode() + content)):
            return None
        consulted, value = pickle.loads(content)
        return value if all(fingerprint(file) == seen for file, seen in consulted.items()) else None

    def put(self, name: str, value: object, consulted: Mapping[Path, str] | None = None) -> None:
        """`consulted` has the fingerprint of each path on which the value depends, taken before it was read."""
        if self.folder is None:
            return
        path = self._path(self.folder, name)
        draft = path.with_suffix(f".quod{os.urandom(6).hex()}")
        with suppress(OSError, RecursionError):
            try:
                content = pickle.dumps((dict(consulted or {}), value))
                draft.write_bytes(self._signed(path.name.encode() + content) + content)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def prune(self) -> None:
        """Delete the oldest entries, if they have outgrown the limit."""
        if self.folder is None:
            return
        with suppress(OSError), os.scandir(self.folder) as files:
            entries = [(file.stat(follow_symlinks=False), file.path) for file in files if _ENTRY.fullmatch(file.name)]
            size = 0
            for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
                size += max(status.st_size, 8192)
                if size > MAX_BYTES:
                    os.unlink(path)

    def _path(self, folder: Path, name: str) -> Path:
        return folder / (self._signed(b"name " + name.encode("utf-8", "surrogatepass")).hex() + ".quod")

    def _signed(self, data: bytes) -> bytes:
        return hmac.digest(self.key, data, "sha256")


def _secret(folder: Path) -> bytes:
    """This user's secret, with the marks of the file that holds it. One that others could know is replaced."""
    user = os.getuid() if hasattr(os, "getuid") else None
    path = folder / f"secret-{user}"
    for _ in range(2):
        with suppress(FileExistsError), open(path, "xb", opener=partial(os.open, mode=0o600)) as file:
            file.write(os.urandom(_SECRET_BYTES))
        status = path.lstat()
        is_private = user is None or (status.st_uid == user and not status.st_mode & 0o077)
        if stat.S_ISREG(status.st_mode) and is_private and status.st_size == _SECRET_BYTES:
            return path.read_bytes() + f"{status.st_ino} {status.st_ctime_ns}".encode()
        path.unlink()
    raise OSError(f"{folder} cannot keep a secret")


@cache
def code_digest() -> bytes:
    """Changes with Quod's source, with Python, and when a library that bears on a report is installed anew."""
    digest = hashlib.sha256(sys.version.encode())
    root = Path(__file__).parents[2]
    for package in ("derive", "checks"):
        for folder, subfolders, names in os.walk(root / package):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            for name in sorted(names):
                with open(os.path.join(folder, name), "rb") as file:
                    digest.update(name.encode() + file.read())
    for library in _LIBRARIES:
        found = find_spec(library)
        digest.update(b"%d" % os.stat(found.origin).st_ctime_ns if found and found.origin else b"-")
    return digest.digest()
