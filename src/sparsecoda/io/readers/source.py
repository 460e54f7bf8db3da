"""A file's bytes, and the account of how they were read."""

import hashlib
import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from sparsecoda.errors import InputError
from sparsecoda.io.readers import limits

FilePath = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]


@dataclass
class Source:
    """The sources that come out of an archive share its name and its lists."""

    name: str
    data: bytes
    kind: str | None
    """What the caller wants or the archive declares: table, metadata, taxonomy or tree."""
    sha256: str
    formats: list[str] = field(default_factory=list)
    """From the outermost to the innermost."""
    how: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, path: FilePath, kind: str | None) -> "Source":
        name, file = os.fspath(path), Path(path)
        if file.is_dir():
            raise InputError(f"{name} is a folder. Give the path of a file in it.")
        try:
            limits.check_limit(name, file.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
            if file.is_char_device() or file.is_block_device():
                raise InputError(f"{name} is a device. Give the path of a file.")
            data = file.read_bytes()
        except FileNotFoundError:
            raise InputError(f"{name} does not exist. Check the path.") from None
        except OSError as error:
            raise InputError(
                f"{name} cannot be opened: {error.strerror}. Check the path and its permissions."
            ) from None
        return cls(name, data, kind, hashlib.sha256(data).hexdigest())

    @cached_property
    def text(self) -> str:
        from charset_normalizer import from_bytes

        # Validity decides, not plausibility: a table of numbers looks like no language, and the
        # library would then prefer Windows-1252, in which nearly any bytes are valid.
        matches = from_bytes(
            self.data,
            steps=1,
            chunk_size=16,
            threshold=float("inf"),
            cp_isolation=_ENCODINGS,
            preemptive_behaviour=False,
        )
        match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
        if match is None or "\0" in str(match):
            raise self.error(
                "it holds binary data, such as NUL bytes, and is in no format that can be read. "
                "Save it as UTF-8 text (TSV or CSV), BIOM or Excel."
            )
        if match.encoding != "utf_8":
            self.how.append(f"The text is encoded as {match.encoding.replace('_', '-').upper()}.")
        return unicodedata.normalize("NFC", str(match)).lstrip("\ufeff")

    @property
    def format(self) -> str:
        return " in ".join(reversed(self.formats))

    @property
    def record(self) -> dict[str, str]:
        return {"path": self.name, "format": self.format, "sha256": self.sha256}

    def holding(self, data: bytes, kind: str | None = None) -> "Source":
        return replace(self, data=data, kind=kind or self.kind)

    def note(self, sentence: str) -> None:
        """Say something that belongs in the result too, such as that a part was left out."""
        self.how.append(sentence)
        self.notes.append(f"{self.name}: {sentence}")

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name if line is None else self.place(line)}: {message}")

    @contextmanager
    def damage_refused(self, format_name: str, *errors: type[BaseException]) -> Iterator[None]:
        """Turn what a library raises on a broken file into a message."""
        try:
            yield
        except InputError:
            raise
        except errors as error:
            raise self.error(
                f"this {format_name} file is damaged or incomplete ({str(error)[:200]}). "
                "Download or export it again."
            ) from None
