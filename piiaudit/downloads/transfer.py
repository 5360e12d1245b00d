"""Download one file against its checksum."""

import math
from pathlib import Path

from piiaudit.downloads import certificates
from piiaudit.errors import DownloadError
from piiaudit.progress import Progress

# Connecting gives up soon, since an offline page tries again each time that it is drawn.
_CONNECT_SECONDS = 5
_READ_SECONDS = 120
_CHUNK_BYTES = 2**20
_WRONG_FILE = "what arrived is not the published file (a proxy or sign-in page may be in the way)"


def retrieve(url: str, sha256: str, target: Path, message: str, progress: Progress, limit: float = math.inf) -> None:
    """Download a file to `target`, which appears only once it is whole and has the right checksum.

    `limit` is the most bytes to accept. A `DownloadError` holds the cause alone, for the caller's sentence.
    """
    import httpx
    import pooch

    def download(url: str, file_name: str, _: object) -> None:
        timeout = httpx.Timeout(_READ_SECONDS, connect=_CONNECT_SECONDS)
        with (
            httpx.stream("GET", url, timeout=timeout, follow_redirects=True, verify=certificates.trusted()) as response,
            Path(file_name).open("wb") as file,
        ):
            total = int(response.raise_for_status().headers.get("Content-Length", 0))
            for chunk in response.iter_bytes(_CHUNK_BYTES):
                file.write(chunk)
                if file.tell() > limit:
                    raise DownloadError(_WRONG_FILE)
                progress(message, min(response.num_bytes_downloaded / total, 1.0) if total else None)

    progress(message, None)
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, sha256, target.name, target.parent, downloader=download)
    except httpx.HTTPStatusError as error:
        raise DownloadError(f"the server answered with status {error.response.status_code}") from error
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        if certificates.is_untrusted(error):
            raise DownloadError(f"the server was reached, and {certificates.UNTRUSTED}") from error
        raise DownloadError("the server could not be reached (is this computer offline?)") from error
    except httpx.HTTPError as error:
        raise DownloadError("the download was interrupted (trying again may help)") from error
    except ValueError as error:
        raise DownloadError(_WRONG_FILE) from error
