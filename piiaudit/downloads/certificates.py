"""Trusts the certificates that this computer trusts, which is where a company installs its proxy's."""

import os
import ssl
from functools import cache
from pathlib import Path

UNTRUSTED = (
    "its certificate is not trusted. If your company's proxy signs for it, have the proxy's certificate installed on "
    "this computer, or name that certificate's file in the environment variable SSL_CERT_FILE"
)
_BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
# How OpenSSL, and the Rust library behind conda's downloads, word it.
_SIGNS = ("CERTIFICATE_VERIFY_FAILED", "invalid peer certificate")


@cache
def trusted() -> ssl.SSLContext:
    """Return a context with the system's trust store, the public authorities, and any file that the user names."""
    import certifi
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for bundle in (certifi.where(), *(os.environ.get(name, "") for name in _BUNDLE_VARIABLES)):
        if Path(bundle).is_file():
            context.load_verify_locations(bundle)
    return context


def is_untrusted(error: BaseException | None) -> bool:
    """Say whether an error, or one that led to it, is about a certificate that could not be verified."""
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError) or any(sign in str(error) for sign in _SIGNS):
            return True
        error = error.__cause__ or error.__context__
    return False
