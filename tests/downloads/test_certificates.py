"""Downloads and services trust the system's certificates, and say so when one is not trusted."""

import hashlib
import ipaddress
import ssl
import sys
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from piiaudit.downloads import certificates, spacy_pipelines, transfer
from piiaudit.errors import AuditError
from piiaudit.maskers.remote import http_client
from piiaudit.progress import silent
from tests.building import cli
from tests.loopback import listening


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()


def write_self_signed(certificate_file, key_file):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=A company")
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    certificate_file.write_bytes(certificate.public_bytes(pem))
    key_file.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))


@pytest.fixture
def url(tmp_path, monkeypatch):
    """A server whose certificate nobody trusts so far."""
    write_self_signed(tmp_path / "certificate.pem", tmp_path / "key.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")

    class SecureServer(ThreadingHTTPServer):
        def server_activate(self):
            self.socket = context.wrap_socket(self.socket, server_side=True)
            super().server_activate()

    monkeypatch.setattr(certificates, "trusted", certificates.trusted.__wrapped__)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with listening(Handler, SecureServer) as server:
        yield server.url.replace("http:", "https:")


def download(url, folder):
    transfer.retrieve(url, hashlib.sha256(b"").hexdigest(), folder / "file", "", silent)


def post(url, folder):
    assert http_client.JsonClient(url, {}, title="Ours", timeout=60, secrets=[]).post({}).status == 200


@pytest.mark.parametrize("use", [download, post])
@pytest.mark.parametrize("trusted_by", ["the system", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_an_untrusted_certificate_is_named_as_the_cause_until_it_is_trusted(
    use, trusted_by, url, tmp_path, monkeypatch
):
    with pytest.raises(AuditError, match=r"certificate is not trusted.*proxy") as caught:
        use(url, tmp_path)
    assert "offline" not in str(caught.value)
    if trusted_by == "the system":
        if sys.platform != "linux":
            pytest.skip("only OpenSSL can be told where the system's store is")
        monkeypatch.setattr(certificates, "_BUNDLE_VARIABLES", ())
        trusted_by = "SSL_CERT_FILE"
    monkeypatch.setenv(trusted_by, str(tmp_path / "certificate.pem"))
    use(url, tmp_path)


def test_so_it_is_for_a_spacy_pipeline(url, tmp_path, monkeypatch):
    monkeypatch.setenv("PIIAUDIT_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("PIIAUDIT_CONDA_CHANNEL", f"{url}/channel")
    with pytest.raises(AuditError, match="certificate is not trusted"):
        spacy_pipelines.download("en_core_web_sm", silent)


@pytest.mark.slow
def test_so_it_is_for_a_model_of_hugging_face(url, tmp_path):
    settings = {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub")}
    done = cli(
        "run", "--per-group", 2, "--masker", "hf:a/b", "--out", tmp_path / "out", env=settings, process=True, status=2
    )
    assert "certificate is not trusted" in " ".join(done.stderr.split())
