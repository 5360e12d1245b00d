"""Download one file against its checksum."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

from piiaudit.errors import DownloadError
from piiaudit.progress import Progress

# Connecting gives up soon, since an offline page tries again each time that it is drawn.
_CONNECT_SECONDS = 5
_READ_SECONDS = 120
_WRONG_FILE = "what arrived is not the published file (a proxy or sign-in page may be in the way)"


def retrieve(url: str, sha256: str, target: Path, message: str, progress: Progress, limit: float = math.inf) -> None:
    """Download a file to `target`, which appears only once it is whole and has the right checksum.

    `limit` is the most bytes to accept. A `DownloadError` holds the cause alone, for the caller's sentence.
    """
    import pooch
    import requests

    progress(message, None)
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(
        _Bar(message, progress, limit),
        chunk_size=2**20,
        timeout=(_CONNECT_SECONDS, _READ_SECONDS),
        # A company's own certificates: requests reads only its own variable.
        verify=os.environ.get("SSL_CERT_FILE") or True,
    )
    try:
        pooch.retrieve(url, sha256, target.name, target.parent, downloader=downloader)
    except requests.HTTPError as error:
        assert error.response is not None
        raise DownloadError(f"the server answered with status {error.response.status_code}") from error
    except requests.ConnectionError as error:
        raise DownloadError("the server could not be reached (is this computer offline?)") from error
    except requests.RequestException as error:
        raise DownloadError("the download was interrupted (trying again may help)") from error
    except ValueError as error:
        raise DownloadError(_WRONG_FILE) from error


@dataclass
class _Bar:
    """Reports a download's progress, through the methods of a tqdm bar that pooch calls."""

    message: str
    progress: Progress
    limit: float
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        if self.done > self.limit:
            raise DownloadError(_WRONG_FILE)
        self.progress(self.message, min(self.done / self.total, 1.0) if self.total else None)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
