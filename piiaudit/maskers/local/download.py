"""Bring a spaCy pipeline from conda-forge. `spacy download` needs GitHub, which many company networks block."""

import asyncio
import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from piiaudit import paths
from piiaudit.errors import AuditError, DownloadError
from piiaudit.progress import Progress

VERSION = "3.8.0"
# Pinned, so that no mirror can change which model a saved audit's identity stands for.
CHECKSUMS = {
    "en_core_web_sm": "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121",
    "en_core_web_md": "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c",
    "en_core_web_lg": "7f327ddbca8c1a72d9e2540dfdb11c1a6a0d2303b56d0f0f9420a8c8565850c5",
    "en_core_web_trf": "7e22de22a48a29d45fb04a372dd5d2dc25b969a4ffaade924d7c0a3c805f2eaf",
}
_STALL_SECONDS = 120


@dataclass
class _Transfer:
    """Receives the archive, and is watched from another thread."""

    file: BinaryIO
    size: int = 0
    received: int = 0
    abandoned: bool = False

    def write(self, chunk: bytes) -> int:
        self.received += len(chunk)
        return self.file.write(chunk)


def folder_of(name: str) -> Path:
    return paths.models() / f"{name}-{VERSION}"


def download(name: str, progress: Progress) -> Path:
    """The pipeline's folder, which exists only once it is whole."""
    folder = folder_of(name)
    if folder.is_dir():
        return folder
    lock = FileLock(paths.models() / f"{name}.lock")
    while True:
        try:
            with lock.acquire(timeout=1):
                if not folder.is_dir():
                    _install(name, folder, progress)
                return folder
        except Timeout:
            progress(f"Waiting for another download of {name}", None)


def _install(name: str, folder: Path, progress: Progress) -> None:
    # A fixed name, so that what a killed download left behind is cleared by the next.
    scratch = folder.with_name(f".part-{name}")
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        scratch.mkdir()
        archive = scratch / f"{name}.conda"
        _fetch(name, archive, progress)
        progress(f"Unpacking {name}", None)
        _unpack(name, archive, scratch / "unpacked")
        (scratch / "unpacked" / "site-packages" / name / folder.name).replace(folder)
    except OSError as error:
        raise _failure(name, error) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _fetch(name: str, archive: Path, progress: Progress) -> None:
    progress(f"Downloading {name}", None)
    # The transfer has its own thread: the caller's may already run an event loop, and must be the one that reports.
    with archive.open("wb") as file, ThreadPoolExecutor(1) as pool:
        transfer = _Transfer(file)
        future = pool.submit(asyncio.run, _watched(name, transfer))
        try:
            while True:
                try:
                    error = future.exception(timeout=0.25)
                    break
                except TimeoutError:
                    if transfer.size:
                        progress(
                            f"Downloading {name} ({transfer.size / 1e6:.0f} MB)", transfer.received / transfer.size
                        )
        finally:
            transfer.abandoned = True
    if error:
        raise _failure(name, error) from error


async def _watched(name: str, transfer: _Transfer) -> None:
    """Run the transfer until it ends, stalls or is abandoned."""
    task = asyncio.create_task(_transfer(name, transfer))
    seen, idle = 0, 0
    while not (await asyncio.wait([task], timeout=1))[0]:
        seen, idle = transfer.received, idle + 1 if transfer.received == seen else 0
        if transfer.abandoned or idle >= _STALL_SECONDS:
            task.cancel()
            raise ConnectionError(f"nothing arrived for {idle} seconds")
    task.result()


async def _transfer(name: str, transfer: _Transfer) -> None:
    from rattler import Client, Gateway, package_streaming

    channel = os.environ.get("PIIAUDIT_CONDA_CHANNEL") or "conda-forge"
    gateway = Gateway(cache_dir=paths.models() / "conda-index")
    found = await gateway.query([channel], ["noarch"], [f"spacy-model-{name}=={VERSION}"], recursive=False)
    wanted = [record for records in found for record in records if (record.sha256 or b"").hex() == CHECKSUMS[name]]
    if not wanted:
        raise LookupError(f"the channel does not list version {VERSION} with the expected checksum")
    transfer.size = wanted[0].size or 0
    await package_streaming.download_to_writer(Client(), wanted[0].url, transfer)


def _unpack(name: str, archive: Path, target: Path) -> None:
    from rattler import package_streaming

    with archive.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != CHECKSUMS[name]:
            raise _failure(name, "the file that arrived has the wrong checksum")
    package_streaming.extract(archive, target)


def _failure(name: str, cause: object) -> AuditError:
    reason = str(cause).strip().partition("\n")[0]
    return DownloadError(
        f"The spaCy pipeline {name} could not be downloaded from conda-forge ({reason}). Check the connection and the "
        f"free disk space and try again, or install it yourself with: python -m spacy download {name}"
    )
