"""Calling the service that an HTTP configuration describes."""

import base64
import hashlib
import json
import logging
import os
import time
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import httpx

from piiaudit import limits
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure, Identity, Result
from piiaudit.maskers.by_language import without_region
from piiaudit.maskers.http_service.config import CODE, LANGUAGE, VARIABLE, HttpConfig, read_config, strings
from piiaudit.maskers.http_service.messages import ReplyReader, UnusableReply, fill_request
from piiaudit.maskers.languages import chosen_language
from piiaudit.maskers.offsets import TOP_SCORE, recorded_scale
from piiaudit.maskers.remote import addresses, service
from piiaudit.maskers.remote.sender import Cause, Pace, RequestFailed
from piiaudit.maskers.replies import in_order
from piiaudit.maskers.secrets import scrub
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress

# httpx logs each request's whole URL, where a key may be.
logging.getLogger("httpx").setLevel(logging.WARNING)


class HttpService(service.Service):
    def __init__(self, spec: Spec) -> None:
        if spec.target.startswith("//"):
            raise InputError("Describe the service in a TOML file and give its path, as in http:our-masker.toml.")
        path = Path(spec.target).expanduser()
        config = read_config(path)
        self._offered = config.languages if config.takes_language else ()
        self._language = _language(spec, config, path.name)
        self.config = config = config.in_language(self._language)
        request = config.request
        super().__init__(
            spec.with_defaults(version=config.version),
            title=config.title or path.stem,
            labels=config.reply.person_labels,
            pace=Pace(request.rate, request.concurrency, request.timeout, request.retries),
            per_request=request.batch_size,
            price=config.price,
        )
        self._takes_lists = request.batched
        self._top_score = TOP_SCORE.of(spec)
        self._reader = ReplyReader(config, self._top_score)

    def prepare(self, progress: Progress) -> Identity:
        # Pace, price and the labels that mark a name change no answer.
        shape = self.config.model_dump_json(
            include={"url": True, "headers": True, "request": {"body", "item"}, "reply": True},
            exclude={"reply": {"person_labels"}},
        )
        digest = hashlib.sha256(f"{shape}{urlsplit(self._url()).path}".encode()).hexdigest()[:16]
        return Identity(
            "http", self.destination(), self.version, {"configuration": digest} | recorded_scale(self._top_score)
        )

    def detect(self, texts: Sequence[str]) -> list[Result]:
        ask = super().detect
        results = ask(texts)
        return in_order(texts, results, ask) if self.per_request > 1 and self.config.reply.id is None else results

    def languages(self) -> tuple[str, ...]:
        if self._offered:
            return (self._language,)
        if "languages" in self.config.model_fields_set:
            return self.config.languages
        fixed = (value for key, value in strings(self.config.request.body) if key.lower().startswith("lang"))
        return tuple(filter(CODE.fullmatch, fixed))

    def offers(self) -> tuple[str, ...]:
        return self._offered

    def destination(self) -> str:
        return addresses.origin(self._url())

    def units(self, batch: Sequence[str]) -> float:
        return len(batch) / 1000

    def connect(self) -> None:
        self._variables = {name: self._variable(name) for name in self.config.variables}
        self._address, self._origin = self._url(), self.destination()
        self._secrets = [*self._variables.values(), *_secrets_in(self._address)]
        headers = httpx.Headers({"Content-Type": "application/json"})
        for name, template in self.config.headers.items():
            value = VARIABLE.sub(lambda match: self._variables[match[1]], template).strip()
            if not (value.isascii() and value.isprintable()):
                raise MaskerError(f"The header {name} has a line break or an accent in it. Check its value.")
            headers[name] = value
        # Texts for this machine do not go through a proxy.
        self._client = httpx.Client(
            headers=headers,
            timeout=self.pace.timeout,
            follow_redirects=False,
            trust_env=not addresses.is_loopback(self._address),
        )
        if self.config.preset == "presidio" and self._takes_lists:
            # Older releases of the server take one text at a time.
            (answer,) = self._sender.send_all([["Hello."]])
            if isinstance(answer, Failure):
                self._takes_lists, self.per_request = False, 1

    def send(self, batch: Sequence[str]) -> list[Result]:
        body = fill_request(self.config.request, batch, self._variables, as_list=self._takes_lists)
        response, content = self._post(json.dumps(body))
        # 202 and 206 say that the answer is still to come, or is only a part.
        if not response.is_success or response.status_code in (202, 206):
            raise self._explained(response, content)
        try:
            plain = self.config.reply.redacted == "" and "text/plain" in response.headers.get("Content-Type", "")
            reply = content.decode(response.charset_encoding or "utf-8") if plain else json.loads(content)
            results = self._reader.read(batch, reply, as_list=self._takes_lists)
        except UnusableReply as error:
            raise RequestFailed(Cause.REFUSED, scrub(str(error), self._secrets)) from None
        except (ValueError, LookupError, RecursionError) as error:
            raise service.unreadable(self.traits.title, error) from None
        return [Failure(scrub(each.reason, self._secrets)) if isinstance(each, Failure) else each for each in results]

    def _post(self, body: str) -> tuple[httpx.Response, bytes]:
        """httpx's time-out is for each read, so a reply that trickles or never ends needs its own limits."""
        title, deadline = self.traits.title, time.monotonic() + self.pace.timeout
        content = bytearray()
        try:
            with self._client.stream("POST", self._address, content=body) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:
                        raise service.timed_out(title, self.pace.timeout)
                    if len(content) > limits.FILE_BYTES:
                        raise RequestFailed(Cause.REFUSED, f"{title} gave an answer that is far too long.")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise service.unreachable(title, self._origin, scrub(str(error), self._secrets)) from None
        except httpx.TimeoutException:
            raise service.timed_out(title, self.pace.timeout) from None
        except httpx.InvalidURL:
            raise MaskerError(f"The address of {title} is not a valid URL. Correct it.") from None
        except httpx.HTTPError as error:
            raise service.unreadable(title, error) from None
        return response, bytes(content)

    def _explained(self, response: httpx.Response, content: bytes) -> Exception:
        status, names = response.status_code, ", ".join(self._variables)
        advice = f"Check the environment variable {names}." if names else "Add the header that it asks for."
        # A refusal often quotes a part of the key, which scrubbing would not recognise.
        detail = "" if status in (401, 403, 407) else scrub(content.decode(errors="replace"), self._secrets)
        error = service.status_error(self.traits.title, status, detail, advice, response.headers.get("Retry-After"))
        # Presidio's server answers a caller's mistakes with 500.
        if isinstance(error, RequestFailed) and self.config.preset == "presidio" and status == 500:
            error.cause = Cause.REFUSED if b'"error"' in content else error.cause
        return error

    def _url(self) -> str:
        def value(name: str, at: int) -> str:
            """A variable may be the whole address. In a login or a query it is one value."""
            before, after = template[:at], template[at:]
            in_login = "//" in before and "@" in after.partition("/")[0]
            return quote(self._variable(name), safe="") if "?" in before or in_login else self._variable(name)

        template = self.config.url.strip()
        url = VARIABLE.sub(lambda match: value(match[1], match.start()), template)
        addresses.origin(url)
        parts = urlsplit(url)
        if self.config.preset == "presidio" and parts.path in ("", "/"):
            return parts._replace(path="/analyze").geturl()
        return url

    def _variable(self, name: str) -> str:
        if not (value := os.environ.get(name, "").strip()):
            raise MaskerError(f"{self.traits.title} needs the environment variable {name}. Set it, and start again.")
        return value


def _language(spec: Spec, config: HttpConfig, file: str) -> str:
    if not (chosen := chosen_language(spec)):
        return next((code for code in config.languages if without_region(code) == "en"), config.languages[0])
    if not config.takes_language:
        raise InputError(f"{file} has no {LANGUAGE} for the language to go in. Add that, or leave out the language.")
    if not CODE.fullmatch(chosen):
        raise InputError(f"'{chosen}' is not a language's code. Give one such as de or pt-BR.")
    return chosen


def _secrets_in(url: str) -> list[str]:
    parts = urlsplit(url)
    found = [value for _, value in parse_qsl(parts.query) if len(value) >= 8]
    found += [step for step in parts.path.split("/") if len(step) >= 16]
    if parts.username:
        user, password = unquote(parts.username), unquote(parts.password or "")
        found += [password or user, base64.b64encode(f"{user}:{password}".encode()).decode()]
    return found
