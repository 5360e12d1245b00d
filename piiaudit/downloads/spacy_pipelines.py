"""Bring a spaCy pipeline from conda-forge. `spacy download` needs GitHub, which many company networks block."""

import itertools
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from piiaudit import paths
from piiaudit.downloads import certificates, transfer
from piiaudit.errors import AuditError, DownloadError
from piiaudit.progress import Progress

VERSION = "3.8.0"
# How spaCy names the pipelines that it publishes. The first part is the language.
PUBLISHED = re.compile(r"([a-z]{2})_(?:core|dep|ent)_(?:web|news|wiki)_(?:sm|md|lg|trf)")
# Pinned, so that no mirror can change which model a saved audit's identity stands for. Any other is checked against
# the channel's checksum, and its identity has a hash of its files.
CHECKSUMS = {
    "en_core_web_sm": "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121",
    "en_core_web_md": "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c",
    "en_core_web_lg": "7f327ddbca8c1a72d9e2540dfdb11c1a6a0d2303b56d0f0f9420a8c8565850c5",
    "en_core_web_trf": "7e22de22a48a29d45fb04a372dd5d2dc25b969a4ffaade924d7c0a3c805f2eaf",
    "de_core_news_sm": "5b21a34874c4b6c77b34f3df43e5c95c6215551d92961ddaaf208f4887ab9dfc",
    "xx_ent_wiki_sm": "f81ff07a6519e196ff787ecf994ddc613ede0d728347d2ee70035b595a507693",
}
_TIMEOUT_SECONDS = 120


def folder_of(name: str) -> Path:
    """Return where a downloaded pipeline is kept, whether or not it is there yet."""
    return paths.models() / f"{name}-{VERSION}"


def download(name: str, progress: Progress) -> Path:
    """Download a pipeline unless it is there already, and return its folder, which exists only once it is whole."""
    folder = folder_of(name)
    if folder.is_dir():
        return folder
    from filelock import FileLock, Timeout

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
    from rattler import package_streaming

    progress(f"Downloading {name}", None)
    # A fixed name, so that what a killed download left behind is cleared by the next.
    scratch = folder.with_name(f".part-{name}")
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        scratch.mkdir()
        archive = scratch / f"{name}.conda"
        _fetch(name, archive, progress)
        progress(f"Unpacking {name}", None)
        package_streaming.extract(archive, scratch / "unpacked")
        (scratch / "unpacked" / "site-packages" / name / folder.name).replace(folder)
    except OSError as error:
        raise _failure(name, error) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _fetch(name: str, archive: Path, progress: Progress) -> None:
    import asyncio  # every worker imports this file, and few download

    # In a thread of its own, since the caller's may already run an event loop.
    with ThreadPoolExecutor(1) as pool:
        url, checksum, size = pool.submit(asyncio.run, _look_up(name)).result()
    try:
        transfer.retrieve(url, checksum, archive, f"Downloading {name} ({size / 1e6:.0f} MB)", progress)
    except DownloadError as error:
        raise _failure(name, error) from error


async def _look_up(name: str) -> tuple[str, str, int]:
    """Ask the channel for the package's address, checksum and size."""
    import asyncio

    from rattler import Gateway

    channel = os.environ.get("PIIAUDIT_CONDA_CHANNEL") or "conda-forge"
    try:
        gateway = Gateway(cache_dir=paths.models() / "conda-index")
        query = gateway.query([channel], ["noarch"], [f"spacy-model-{name}=={VERSION}"], recursive=False)
        listings = await asyncio.wait_for(query, _TIMEOUT_SECONDS)
    except Exception as error:  # rattler's errors have no common base
        raise _failure(name, certificates.UNTRUSTED if certificates.is_untrusted(error) else error) from error
    records = sorted(itertools.chain(*listings), key=lambda record: -record.build_number)
    if not records:
        raise _failure(name, f"it has no version {VERSION} of that pipeline; another size may be there, such as _md")
    for record in records:
        checksum = (record.sha256 or b"").hex()
        if checksum and (name not in CHECKSUMS or checksum == CHECKSUMS[name]):
            return record.url, checksum, record.size or 0
    raise _failure(name, f"the channel does not list version {VERSION} with the expected checksum")


def _failure(name: str, cause: object) -> AuditError:
    reason = str(cause).strip().partition("\n")[0] or "no answer"
    return DownloadError(
        f"The spaCy pipeline {name} could not be downloaded from conda-forge ({reason}). Check the connection and the "
        f"free disk space and try again, or install it yourself with: python -m spacy download {name}"
    )
