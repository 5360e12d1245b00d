"""Which certificates the `http` and `llm` maskers trust."""

import ipaddress
import ssl
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from piiaudit.maskers.remote import http_client
from piiaudit.maskers.remote.sender import RequestFailed
from tests.loopback import listening


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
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


def test_a_certificate_is_trusted_only_once_the_system_trusts_it(tmp_path, monkeypatch):
    write_self_signed(tmp_path / "certificate.pem", tmp_path / "key.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")

    class SecureServer(ThreadingHTTPServer):
        def server_activate(self):
            self.socket = context.wrap_socket(self.socket, server_side=True)
            super().server_activate()

    monkeypatch.setattr(http_client, "trusted_certificates", http_client.trusted_certificates.__wrapped__)
    with listening(Handler, SecureServer) as server:

        def post():
            url = server.url.replace("http:", "https:")
            return http_client.JsonClient(url, {}, title="Ours", timeout=60, secrets=[]).post({})

        with pytest.raises(RequestFailed, match="certificate"):
            post()
        # httpx ignores this for a loopback address, so here it only says where OpenSSL finds the system's store.
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
        assert post().status == 200
