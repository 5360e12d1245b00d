"""Read and check the TOML file that describes an `http` masker's service."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from piiaudit.errors import InputError
from piiaudit.inputs.files import read_text
from piiaudit.maskers.offsets import Unit
from piiaudit.name_labels import USUAL

FORMAT = 1
VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
TEXT = "{{text}}"
TEXTS = "{{texts}}"
ID = "{{id}}"
LANGUAGE = "{{language}}"

PRESETS: dict[str, dict[str, Any]] = {
    "presidio": {
        "title": "Presidio server",
        "request": {"body": {"text": TEXTS, "language": LANGUAGE}, "batch_size": 32, "rate": 50, "concurrency": 2},
        "reply": {"spans": "", "label": "entity_type", "score": "score"},
    }
}

_SECRET_NAME = re.compile(
    r"(.*(authori[sz]ation|[-_]auth|api.?key|[-_]key|token|secret|password|signature)|auth|key|sig|code|cookie)",
    re.IGNORECASE,
)
# A language's code, which goes into addresses, headers and JSON as it is.
CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*")
_Code = Annotated[str, Field(pattern=f"^{CODE.pattern}$")]
_KEY_LIKE = re.compile(r"[\w+/=.-]{12,}")


class _ConfigTable(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class RequestConfig(_ConfigTable):
    """The `[request]` table says what to send, and how fast."""

    body: Any = {"text": TEXT}
    # The shape of each entry of {{texts}}.
    item: Any = TEXT
    batch_size: int = Field(default=1, ge=1, le=10_000)
    rate: float = Field(default=10, ge=0.01, le=100_000)
    concurrency: int = Field(default=4, ge=1, le=64)
    timeout: float = Field(default=30, ge=0.1, le=3600)
    retries: int = Field(default=3, ge=0, le=10)

    @property
    def batched(self) -> bool:
        """Say whether the body takes a list of texts."""
        return any(value == TEXTS for _, value in strings_in(self.body))

    @field_validator("body", "item")
    @classmethod
    def _from_json(cls, value: Any) -> Any:
        try:
            shape = json.loads(value) if isinstance(value, str) and value not in (TEXT, TEXTS) else value
            json.dumps(shape, allow_nan=False)
        except (TypeError, ValueError, RecursionError):
            raise ValueError(f'it must be JSON, with quotation marks round "{TEXT}"') from None
        return shape

    @model_validator(mode="after")
    def _has_a_place_for_the_text(self) -> Self:
        if not any(TEXT in value for _, value in strings_in(self.item if self.batched else self.body)):
            raise ValueError(f'the body needs "{TEXT}" or "{TEXTS}", and an item needs "{TEXT}"')
        if self.batch_size > 1 and not self.batched:
            raise ValueError(f'a batch_size over 1 needs "{TEXTS}" in the body')
        return self


class ReplyConfig(_ConfigTable):
    """The `[reply]` table says where the answer is in the service's JSON.

    Paths are keys and list positions joined by dots. The empty path is the value itself.
    """

    results: str = ""
    id: str | None = None
    spans: str | None = None
    redacted: str | None = None
    start: str = "start"
    end: str = "end"
    length: str | None = None
    label: str | None = None
    score: str | None = None
    quote: str | None = None
    offsets: Unit = "codepoints"
    person_labels: tuple[str, ...] = Field(default=(USUAL,), min_length=1)
    # Services built on protocol buffers leave out empty lists and zeros.
    omits_empty: bool = False

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if (self.spans is None) == (self.redacted is None):
            raise ValueError("give either spans or redacted, to say where the answer is")
        if self.spans is not None and self.label is None:
            raise ValueError('give label, the key of a span\'s type, or label = "" if every span is a name')
        return self


class HttpConfig(_ConfigTable):
    """The whole file describes one service: its address, its headers, its request and its reply."""

    format: Literal[1]
    url: str
    preset: Literal["presidio"] | None = None
    title: str = ""
    version: str = ""
    # Dollars for 1,000 texts.
    price: float | None = Field(default=None, ge=0)
    # What may stand for {{language}}.
    languages: tuple[_Code, ...] = Field(default=("en",), min_length=1)
    headers: dict[str, str] = {}
    request: RequestConfig = Field(default_factory=RequestConfig)
    reply: ReplyConfig

    @property
    def variables(self) -> list[str]:
        """List the environment variables that the file names."""
        return sorted({name for value in self._request_strings() for name in VARIABLE.findall(value)})

    @property
    def takes_language(self) -> bool:
        """Say whether the request has a place for the language."""
        return any(LANGUAGE in value for value in self._request_strings())

    def in_language(self, code: str) -> Self:
        """Return a copy with this code in the place of {{language}}."""

        def fill(shape: Any) -> Any:
            return json.loads(json.dumps(shape).replace(LANGUAGE, code))

        request = self.request.model_copy(update={"body": fill(self.request.body), "item": fill(self.request.item)})
        return self.model_copy(update={"url": fill(self.url), "headers": fill(self.headers), "request": request})

    def _request_strings(self) -> list[str]:
        return [value for _, value in strings_in([self.url, self.headers, self.request.body, self.request.item])]

    @model_validator(mode="after")
    def _holds_no_secret(self) -> Self:
        """The file gets copied, shared and uploaded, so it may only name the variables that hold secrets."""
        # In a body, "mask_token" or "code" is mostly a setting, so the value must look like a key too.
        in_body = [(name, value) for name, value in strings_in(self.request.body) if _KEY_LIKE.fullmatch(value)]
        named = [*self.headers.items(), *parse_qsl(self.url.partition("?")[2]), *in_body]
        login = re.match(r"[^/]*//([^/]*)@", self.url)
        if login:
            named.append(("password", login[1].rpartition(":")[2]))
        for name, value in named:
            if _SECRET_NAME.fullmatch(name) and value and not VARIABLE.search(value):
                raise ValueError(f"'{name}' looks like a secret. Put it in an environment variable and write ${{NAME}}")
        if not all(re.fullmatch(r"[\w.-]+", name, re.ASCII) for name in self.headers):
            raise ValueError("a header's name may have only letters, digits and hyphens")
        return self


def read_config(path: Path) -> HttpConfig:
    """Read a service's TOML file. Raises `InputError` if it is wrong."""
    try:
        return check_config(tomllib.loads(read_text(path)), path.name)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}. Correct it.") from None
    except RecursionError:
        raise InputError(f"{path.name} is nested too deeply. Simplify it.") from None


def check_config(values: dict[str, Any], where: str) -> HttpConfig:
    """Check a file's values, and fill in its preset. `where` names the file in errors."""
    version = values.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{where} is in format {version}, from a newer version of piiaudit. Upgrade to read it.")
    if version != FORMAT:
        raise InputError(f"{where} must start with the line: format = {FORMAT}")
    try:
        return HttpConfig.model_validate(_with_preset(values))
    except ValidationError as error:
        # Pydantic's own text would repeat the value, which may be a secret.
        first = error.errors()[0]
        place = f", at '{'.'.join(map(str, first['loc']))}'" if first["loc"] else ""
        problem = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise InputError(f"{where}{place}: {problem.removeprefix('Value error, ')}.") from None


def _with_preset(values: dict[str, Any]) -> dict[str, Any]:
    """The file's own values override the preset's, key by key inside a table."""
    merged = dict(values)
    for key, preset in PRESETS.get(str(values.get("preset")), {}).items():
        given = values.get(key, preset)
        merged[key] = preset | given if isinstance(preset, dict) and isinstance(given, dict) else given
    return merged


def strings_in(shape: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Yield every string in a JSON value, with the key that it stands under."""
    if isinstance(shape, str):
        yield key, shape
    elif isinstance(shape, dict):
        for name, value in shape.items():
            yield from strings_in(value, name)
    elif isinstance(shape, list):
        for value in shape:
            yield from strings_in(value, key)
