"""Finds the files behind paths: in folders, in archives and under compression."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

from backports import zstd

from venuedata.errors import UserError

MAX_ROW_CHARACTERS = 8_000_000  # Yelp writes all of a venue's check-ins, 3 MB at most, on one line

_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}
_TAR_ENDINGS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


@dataclass(frozen=True)
class File:
    name: str
    stored: Callable[[], Any]  # opens its bytes as they are stored
    named: bool  # by the user, and not merely found in a folder or an archive

    @property
    def suffix(self) -> str:
        """Its extension under any compression, in lower case."""
        path = PurePath(self.name.lower())
        return (path.with_suffix("") if path.suffix in _DECOMPRESSORS else path).suffix

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        decompress = _DECOMPRESSORS.get(PurePath(self.name).suffix.lower())
        with _damage_explained(self.name), self.stored() as stream:
            yield decompress(stream) if decompress else stream

    @contextmanager
    def text(self, encoding: str) -> Iterator[IO[str]]:
        with self.binary() as stream:
            try:
                yield io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, newline="")
            except UnicodeError:
                raise UserError(
                    f"{self.name} is not {encoding} text. Save it as UTF-8, or, for an import, name its "
                    "encoding with --encoding, such as cp1252 or utf-16."
                ) from None

    def lines(self, encoding: str) -> Iterator[str]:
        with self.text(encoding) as text:
            yield from self.lines_left(text)

    def lines_left(self, text: IO[str]) -> Iterator[str]:
        while line := text.readline(MAX_ROW_CHARACTERS):
            if len(line) == MAX_ROW_CHARACTERS:
                raise UserError(f"{self.name} has a line of over {MAX_ROW_CHARACTERS:,} characters.")
            yield line


def files_in(folder: Path) -> list[Path]:
    """Everything below the folder but hidden files and Office's lock files."""
    return sorted(
        path for path in folder.rglob("*") if path.is_file() and not _hidden(path.relative_to(folder))
    )


def find_files(path: Path, archives: ExitStack, *, named: bool = True) -> Iterator[File]:
    """Archives are read in place and never unpacked, so they stay open until `archives` closes."""
    if path.is_dir():
        for inner in files_in(path):
            yield from find_files(inner, archives, named=False)
    elif not path.exists():
        raise UserError(f"{path} does not exist.")
    elif not path.is_file():
        raise UserError(f"{path} is a pipe or a device; save what it gives as a file first.")
    elif path.name.lower().endswith((".zip", *_TAR_ENDINGS)):
        with _damage_explained(str(path)):
            members = _members(path, archives)
        for name in sorted(members):
            if not _hidden(PurePath(name)):
                yield File(f"{path}/{name}", members[name], named=False)
    else:
        yield File(str(path), partial(path.open, "rb"), named)


def _members(path: Path, archives: ExitStack) -> dict[str, Callable[[], Any]]:
    if path.suffix.lower() != ".zip":
        tar = archives.enter_context(tarfile.open(path))  # noqa: SIM115
        return {member.name: partial(tar.extractfile, member) for member in tar if member.isfile()}
    zipped = archives.enter_context(zipfile.ZipFile(path))
    if any(member.flag_bits & 1 for member in zipped.infolist()):
        raise UserError(f"{path} is encrypted; unpack it first.")
    return {item.filename: partial(zipped.open, item) for item in zipped.infolist() if not item.is_dir()}


def _hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


@contextmanager
def _damage_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, NotImplementedError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise UserError(f"{name} cannot be read: {cause}.") from None
