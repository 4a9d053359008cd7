import shutil
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from core.errors import BadInput
from core.scratch import scratch_folder


def write_whole(path: Path, pieces: Iterable[bytes]) -> None:
    """The file ends up with all the pieces, or stays as it was. A name that ends in .gz has them gzipped."""
    if path.suffix.lower() == ".gz":
        pieces = _gzipped(pieces)
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device has to be written to, not replaced.
            _write(path, pieces)
        else:
            _replace(path.resolve(), pieces)
    except OSError as error:
        raise BadInput(f"It can't be written: {error.strerror}.", file=str(path)) from error


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(wbits=zlib.MAX_WBITS | 16)
    yield from map(packer.compress, pieces)
    yield packer.flush()


def _replace(target: Path, pieces: Iterable[bytes]) -> None:
    with scratch_folder(target.parent) as folder:
        draft = folder / "draft"
        _write(draft, pieces)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(pieces)
