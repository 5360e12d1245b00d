"""An OpenID provider on loopback that signs in whoever types a user name."""

import json
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

from tests.loopback import listening

FORM = '<form method="post"><label>User <input name="user"></label><button>Continue</button></form>'


@contextmanager
def providing():
    """Gives the address of the provider's metadata."""
    key, grants = RSAKey.generate_key(auto_kid=True), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/metadata":
                places = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
                self.reply({"issuer": issuer} | {name: f"{issuer}/{path}" for name, path in places.items()})
            elif self.path == "/keys":
                self.reply({"keys": [key.as_dict(private=False)]})
            else:
                self.reply(FORM, "text/html")

        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            if self.path == "/token":
                now = int(time.time())
                claims = grants[int(form["code"])] | {"iss": issuer, "iat": now, "exp": now + 3600}
                token = jwt.encode({"alg": "RS256", "kid": key.kid}, claims, key)
                self.reply({"access_token": "dummy", "token_type": "Bearer", "id_token": token})
            else:
                asked = dict(parse_qsl(urlsplit(self.path).query))
                grants.append({"sub": form["user"], "aud": asked["client_id"], "nonce": asked["nonce"]})
                answer = urlencode({"code": len(grants) - 1, "state": asked["state"]})
                self.send_response(303)
                self.send_header("Location", f"{asked['redirect_uri']}?{answer}")
                self.end_headers()

        def reply(self, body, kind="application/json"):
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        def log_message(self, *_):
            pass

    with listening(Handler) as server:
        issuer = server.url
        yield f"{issuer}/metadata"
