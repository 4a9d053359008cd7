"""Reads a file as text, gzipped or not, a block of whole lines at a time and within the limits."""

import gzip
import hashlib
import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from core import limits
from core.errors import BadInput
from core.limits import MB

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# What the command line calls its copy of a pipe that has no name.
NAMELESS = re.compile(r"stdin|piped-\w+")
NOT_TEXT = re.compile("[\0\udc80-\udcff]")
NOT_TEXT_CAUSE = "This is not UTF-8 text. Save the file as UTF-8 (in Excel, as CSV UTF-8 or xlsx)."


class Source:
    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.name = self.path.name
        plain = Path(re.sub(r"(?<=.)\.gz$", "", self.name, flags=re.IGNORECASE))
        self.stem, self.suffix = plain.stem, plain.suffix.lower()
        self.nameless = bool(NAMELESS.fullmatch(self.name))
        if NOT_TEXT.search(str(self.path)):
            raise BadInput("The file's path is not UTF-8. Rename it.", file=ascii(str(self.path)))
        if not self.path.is_file():
            cause = (
                "This is a folder or a device, not a file."
                if self.path.exists()
                else "There is no such file."
            )
            raise BadInput(cause, file=str(self.path))
        with self._reading(), self.path.open("rb") as stream:
            self.gzipped = stream.read(2) == b"\x1f\x8b"
        self.size = self.path.stat().st_size
        self.check_size(self.size, limits.FILE_BYTES)
        with self._open() as stream:
            self.start = stream.read(MB)
        # Only Unicode shows itself in its bytes. Any guess at a code page would garble some text in silence.
        self.encoding = json.detect_encoding(self.start)
        self.is_workbook = self.start.startswith(WORKBOOK_SIGNATURES)

    def error(self, cause: str, line: int | None = None) -> BadInput:
        return BadInput(cause, file=self.name, line=line)

    def check_size(self, unpacked: int, limit: int, packed: int | None = None) -> None:
        if unpacked > limit:
            raise self.error(f"The file holds more than {limit // MB:,} MB, the limit for its format.")
        if unpacked > max(32 * MB, (packed or self.size) * limits.EXPANSION):
            raise self.error(
                f"The file unpacks to over {limits.EXPANSION} times its size, which is the limit."
            )

    @cached_property
    def head(self) -> str:
        """The first lines, from which the format is told."""
        sample = self.start[: MB // 16]
        text = sample.decode(self.encoding, errors="replace")
        return text if sample == self.start else text.rpartition("\n")[0] or text

    def blocks(self, limit: int = limits.FILE_BYTES) -> Iterator[tuple[int, str]]:
        """Yields each block of lines, with the number of its first line."""
        line = 1
        with self._open() as stream, io.TextIOWrapper(stream, self.encoding, "surrogateescape") as text:
            while block := text.read(limits.BLOCK_CHARACTERS):
                block += text.readline(limits.LINE_CHARACTERS + 1)
                # Against what has been read of the file, so that a bomb is refused before it fills memory.
                self.check_size(stream.tell(), limit, packed=os.lseek(stream.fileno(), 0, os.SEEK_CUR))
                self._check_text(block, line)
                if limit == limits.FILE_BYTES:
                    self._check_line_lengths(block, line)
                yield line, block
                line += block.count("\n")

    def lines(self) -> Iterator[str]:
        for _, block in self.blocks():
            yield from io.StringIO(block)

    def text(self) -> str:
        self.check_size(self.size, limits.WHOLE_FILE_BYTES)
        return "".join(block for _, block in self.blocks(limits.WHOLE_FILE_BYTES))

    def content(self) -> bytes:
        self.check_size(self.size, limits.WHOLE_FILE_BYTES)
        with self._open() as stream:
            content = stream.read(
                min(limits.WHOLE_FILE_BYTES, max(32 * MB, self.size * limits.EXPANSION)) + 1
            )
        self.check_size(len(content), limits.WHOLE_FILE_BYTES)
        return content

    def digest(self) -> str:
        """The SHA-256 of what the file holds, once unpacked."""
        digest = hashlib.sha256()
        with self._open() as stream:
            while block := stream.read(MB):
                digest.update(block)
                self.check_size(stream.tell(), limits.FILE_BYTES)
        return digest.hexdigest()

    def digests(self) -> set[str]:
        """The digest, and for text also that of the same text with plain line ends and no byte order mark."""
        as_text = hashlib.sha256()
        try:
            for _, block in self.blocks():
                as_text.update(block.encode())
        except BadInput:
            return {self.digest()}
        return {self.digest(), as_text.hexdigest()}

    def _check_text(self, block: str, line: int) -> None:
        if ("\0" in block or not block.isascii()) and (found := NOT_TEXT.search(block)):
            cause = "There is a NUL byte here, so this is not text." if found[0] == "\0" else NOT_TEXT_CAUSE
            raise self.error(cause, line + block.count("\n", 0, found.start()))

    def _check_line_lengths(self, block: str, line: int) -> None:
        start = 0
        while len(block) - start > limits.LINE_CHARACTERS:
            end = block.rfind("\n", start, start + limits.LINE_CHARACTERS + 1)
            if end < 0:
                cause = f"The line is longer than the limit of {limits.LINE_CHARACTERS:,} characters."
                raise self.error(cause, line + block.count("\n", 0, start))
            start = end + 1

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        with self._reading(), gzip.open(self.path) if self.gzipped else self.path.open("rb") as stream:
            yield cast(IO[bytes], stream)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self.error("The gzip file is damaged or cut short.") from error
        except UnicodeError as error:
            raise self.error(NOT_TEXT_CAUSE) from error
        except OSError as error:
            raise self.error(f"The file can't be read: {error.strerror}.") from error
