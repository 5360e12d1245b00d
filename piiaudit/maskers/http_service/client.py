"""Call the service that an `http` masker's TOML file describes."""

import base64
import hashlib
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure, Identity, Result
from piiaudit.maskers.export_runtime.loaders import without_region
from piiaudit.maskers.http_service.config import CODE, LANGUAGE, VARIABLE, HttpConfig, read_config, strings_in
from piiaudit.maskers.http_service.messages import ReplyReader, UnusableReply, fill_request
from piiaudit.maskers.languages import chosen_language
from piiaudit.maskers.misordering import resend_if_misordered
from piiaudit.maskers.offsets import TOP_SCORE, recorded_scale
from piiaudit.maskers.remote import addresses, service
from piiaudit.maskers.remote.http_client import HttpResponse, JsonClient
from piiaudit.maskers.remote.sender import Cause, Pace, RequestFailed
from piiaudit.maskers.secrets import scrub
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress


class HttpService(service.Service):
    """A masker that posts texts as JSON, and reads spans or redacted texts from the reply."""

    def __init__(self, spec: Spec) -> None:
        if spec.target.startswith("//"):
            raise InputError("Describe the service in a TOML file and give its path, as in http:our-masker.toml.")
        path = Path(spec.target).expanduser()
        config = read_config(path)
        self._offered_languages = config.languages if config.takes_language else ()
        self._language_code = _language_code(spec, config, path.name)
        config = config.in_language(self._language_code)
        self.config = config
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
        options = {"configuration": digest} | recorded_scale(self._top_score)
        return Identity("http", self.destination(), self.version, options)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        results = super().detect(texts)
        matched_by_position = self.per_request > 1 and self.config.reply.id is None
        if matched_by_position:
            return resend_if_misordered(texts, results, super().detect)
        return results

    def languages(self) -> tuple[str, ...]:
        if self._offered_languages:
            return (self._language_code,)
        if "languages" in self.config.model_fields_set:
            return self.config.languages
        fixed_codes = (value for key, value in strings_in(self.config.request.body) if key.lower().startswith("lang"))
        return tuple(filter(CODE.fullmatch, fixed_codes))

    def offers(self) -> tuple[str, ...]:
        return self._offered_languages

    def destination(self) -> str:
        return addresses.origin(self._url())

    def units(self, batch: Sequence[str]) -> float:
        return len(batch) / 1000

    def connect(self) -> None:
        self._variables = {name: self._read_variable(name) for name in self.config.variables}
        url = self._url()
        self._secrets = [*self._variables.values(), *_secrets_in(url)]
        headers = {
            name: VARIABLE.sub(lambda match: self._variables[match[1]], template).strip()
            for name, template in self.config.headers.items()
        }
        self._client = JsonClient(
            url, headers, title=self.traits.title, timeout=self.pace.timeout, secrets=self._secrets
        )
        if self.config.preset == "presidio" and self._takes_lists:
            # Older releases of the server take one text at a time.
            (answer,) = self._sender.send_all([["Hello."]])
            if isinstance(answer, Failure):
                self._takes_lists = False
                self.per_request = 1

    def send(self, batch: Sequence[str]) -> list[Result]:
        body = fill_request(self.config.request, batch, self._variables, as_list=self._takes_lists)
        response = self._client.post(body)
        # 202 and 206 say that the answer is still to come, or is only a part.
        if not response.is_success or response.status in (202, 206):
            raise self._status_error(response)
        try:
            results = self._reader.read(batch, self._parse(response), as_list=self._takes_lists)
        except UnusableReply as error:
            raise RequestFailed(Cause.REFUSED, scrub(str(error), self._secrets)) from None
        except (ValueError, LookupError, RecursionError) as error:
            raise service.unreadable(self.traits.title, error) from None
        return [self._without_secrets(result) for result in results]

    def _parse(self, response: HttpResponse) -> Any:
        """A reply is JSON, unless the whole of it is the redacted text and the service says that it is plain."""
        if self.config.reply.redacted == "" and "text/plain" in response.headers.get("Content-Type", ""):
            return response.content.decode(response.encoding)
        return json.loads(response.content)

    def _without_secrets(self, result: Result) -> Result:
        return Failure(scrub(result.reason, self._secrets)) if isinstance(result, Failure) else result

    def _status_error(self, response: HttpResponse) -> Exception:
        names = ", ".join(self._variables)
        advice = f"Check the environment variable {names}." if names else "Add the header that it asks for."
        detail = "" if response.refuses_credentials else scrub(response.content.decode(errors="replace"), self._secrets)
        error = service.status_error(self.traits.title, response.status, detail, advice, response.retry_after)
        # Presidio's server answers a caller's mistakes with 500.
        our_mistake = self.config.preset == "presidio" and response.status == 500 and b'"error"' in response.content
        if our_mistake and isinstance(error, RequestFailed):
            error.cause = Cause.REFUSED
        return error

    def _url(self) -> str:
        """Return the address to post to, with the environment's variables filled in."""
        template = self.config.url.strip()

        def fill(variable: re.Match[str]) -> str:
            """A variable may be the whole address. In a login or a query it is one value, and so is escaped."""
            value = self._read_variable(variable[1])
            before = template[: variable.start()]
            after = template[variable.start() :]
            in_login = "//" in before and "@" in after.partition("/")[0]
            return quote(value, safe="") if "?" in before or in_login else value

        url = VARIABLE.sub(fill, template)
        addresses.origin(url)  # to check it
        parts = urlsplit(url)
        if self.config.preset == "presidio" and parts.path in ("", "/"):
            return parts._replace(path="/analyze").geturl()
        return url

    def _read_variable(self, name: str) -> str:
        if not (value := os.environ.get(name, "").strip()):
            raise MaskerError(f"{self.traits.title} needs the environment variable {name}. Set it, and start again.")
        return value


def _language_code(spec: Spec, config: HttpConfig, file: str) -> str:
    """Return the code that takes the place of {{language}}: the user's choice, else English, else the first listed."""
    if not (chosen := chosen_language(spec)):
        return next((code for code in config.languages if without_region(code) == "en"), config.languages[0])
    if not config.takes_language:
        raise InputError(f"{file} has no {LANGUAGE} for the language to go in. Add that, or leave out the language.")
    if not CODE.fullmatch(chosen):
        raise InputError(f"'{chosen}' is not a language's code. Give one such as de or pt-BR.")
    return chosen


def _secrets_in(url: str) -> list[str]:
    """Return the parts of an address that may be keys: its login, and long values in its path or query."""
    parts = urlsplit(url)
    secrets = [value for _, value in parse_qsl(parts.query) if len(value) >= 8]
    secrets += [step for step in parts.path.split("/") if len(step) >= 16]
    if parts.username:
        user = unquote(parts.username)
        password = unquote(parts.password or "")
        secrets += [password or user, base64.b64encode(f"{user}:{password}".encode()).decode()]
    return secrets
