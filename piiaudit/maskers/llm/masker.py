"""A prompted language model on any OpenAI-compatible server: `llm:MODEL?url=BASE_URL&reply=rewrite|names`."""

import math
import os
import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.maskers.base import Failure, Identity, Prices, RemoteEstimate, Result, Usage
from piiaudit.maskers.kind import Kind, Vocabulary
from piiaudit.maskers.llm import completions, connection, credentials, name_lists, prompts
from piiaudit.maskers.options import Choice, Number, Prompt, Text
from piiaudit.maskers.permissions import check_allowed
from piiaudit.maskers.remote import addresses, service
from piiaudit.maskers.remote.sender import Pace
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress

PACE = Pace(rate=10, concurrency=4, timeout=120)
URL = Text(
    "url",
    variable=credentials.URL_VARIABLE,
    label="Server's address",
    help=f"The base URL, such as {credentials.OPENAI_URL} or http://localhost:11434/v1.",
    placeholder="https://…/v1",
    needed=True,
)
KEY = Text(
    "key",
    label="Variable that holds the key",
    help="The name of an environment variable, never the key itself. Without it no key is sent, except that "
    f"{credentials.KEY_VARIABLE} goes to OpenAI, or to {credentials.URL_VARIABLE} if that is set.",
    placeholder="None, or OpenAI's own",
)
REPLY = Choice(
    "reply",
    "rewrite",
    words={"rewrite": "The text, without names", "names": "A JSON list of names"},
    label="It replies with",
    help="rewrite: the text with the names replaced. names: a JSON list of the names in it.",
    visitor=True,
)
PROMPT = Prompt(
    "prompt",
    types=("txt", "md"),
    label="Prompt",
    help="Your own instructions, sent exactly as written. Each sentence follows as a message of its own.",
    built_in=lambda spec: prompts.BUILT_IN[REPLY.of(spec)],
)
TEMPERATURE = Number(
    "temperature",
    0,
    high=2,
    may_be_none=True,
    label="Temperature",
    help="How freely it picks its words, from 0 to 2. Write none for a model that takes no temperature.",
    visitor=True,
)
SEED = Number(
    "seed",
    high=2**53,
    whole=True,
    may_be_none=True,
    label="Seed",
    help="Sent only if you give one.",
    placeholder="None",
    visitor=True,
)
MAX_TOKENS = Number(
    "max_tokens",
    low=1,
    whole=True,
    label="Most tokens in a reply",
    help="A reply that reaches this is unscored. Without it, the server's own limit holds.",
    placeholder="The server's limit",
)
MAX_TOKENS_FIELD = Choice(
    "max_tokens_field",
    "auto",
    words={"auto": "The server's usual"} | {field: field for field in ("max_tokens", "max_completion_tokens")},
    label="Name of that limit",
    help="What a request calls it. OpenAI and Azure usually get max_completion_tokens, and others max_tokens.",
    when=lambda spec: MAX_TOKENS.name in spec.options,
)
PRICE = replace(service.PRICE, label="Dollars for a million tokens", help="Dollars for a million tokens that are sent.")
OUTPUT_PRICE = Number(
    "output_price",
    label="And for those of replies",
    help="Dollars for a million tokens of replies, if that differs from the price of those sent.",
    placeholder="The same",
)
REPEAT = Number(
    "repeat",
    high=1000,
    whole=True,
    label="Sentences to ask twice",
    help="To see how often the outcome changes. Without it: a tenth of the sentences, from 20 to 200.",
    placeholder="A tenth, 20 to 200",
)

# For the estimate only: a token is about four bytes of English, and a chat template adds some to each request.
_BYTES_PER_TOKEN = 4
_TEMPLATE_TOKENS = 12
_NAME_LIST_TOKENS = 8
_SECONDS_PER_REPLY = 1.0
_SLOT = re.compile(r"\{+\s*(?:text|input|message|sentence)\s*\}+", re.IGNORECASE)


class LanguageModel(service.Service):
    """A masker that sends each text to a chat model, and reads the reply as a redacted text or a list of names."""

    def __init__(self, spec: Spec) -> None:
        self._model = spec.target
        self._reply_format = REPLY.of(spec)
        self._url = _base_url(spec)
        self._key_variable = _key_variable(spec)
        prompt_file = PROMPT.of(spec)
        self._prompt = prompts.read_prompt(prompt_file) if prompt_file else prompts.BUILT_IN[self._reply_format]
        self._sampling = _sampling_settings(spec)
        field = MAX_TOKENS_FIELD.of(spec)
        self._max_tokens_field = connection.usual_max_tokens_field(self._url) if field == "auto" else field
        self._repeat = REPEAT.of(spec)
        super().__init__(spec, title=self._title(prompt_file), pace=PACE, per_request=1, price=None)
        self.traits = replace(self.traits, smallest_batch=self.pace.concurrency, prompt=self._prompt)
        self.prices = _prices(spec, self.price)
        # Somebody else's server is taken to charge, unless its price is given as 0.
        self.paid = any(self.prices) if self.prices else not addresses.is_loopback(self._url)
        self._usage = Usage()
        self._usage_lock = threading.Lock()
        self._replies_hold_thinking = False

    def _title(self, prompt_file: Path | None) -> str:
        details = ["rewriting" if self._reply_format == "rewrite" else "listing"]
        if prompt_file:
            # Two prompts can have one file name, so a few digits of the hash stand beside it.
            details.append(f"prompt “{prompt_file.stem}” {prompts.digest(self._prompt)[:6]}")
        if TEMPERATURE.name not in self._sampling:
            details.append("the server's temperature")
        elif temperature := self._sampling[TEMPERATURE.name]:
            details.append(f"temperature {temperature:g}")
        if SEED.name in self._sampling:
            details.append(f"seed {self._sampling[SEED.name]}")
        short_name = self._model.rstrip("/").rpartition("/")[2]
        return f"{short_name} ({', '.join(details)})"

    def prepare(self, progress: Progress) -> Identity:
        credentials.key_for(self._url, self._key_variable, self.traits.title)  # to report a missing key early
        # The hash stands for the prompt, since a user's may quote names and an identity is shared without them.
        prompt = f"SHA-256 {prompts.digest(self._prompt)}"
        if self._prompt in prompts.BUILT_IN.values():
            prompt = f"built-in, {prompt}"
        options = {"url": self._url, "reply": self._reply_format, "prompt": prompt}
        options |= {SEED.name: "none", TEMPERATURE.name: "none"}
        options |= {name: f"{value:.16g}" for name, value in self._sampling.items()}
        return Identity("llm", self._model, self.version, options)

    def destination(self) -> str:
        return addresses.origin(self._url)

    def repeats(self, texts: int) -> int:
        default = min(max(texts // 10, 20), 200)
        wanted = default if math.isnan(self._repeat) else int(self._repeat)
        return min(texts, wanted)

    def units(self, batch: Sequence[str]) -> float:
        return sum(self._estimate_tokens(batch)) / 1e6

    def _estimate_tokens(self, texts: Sequence[str]) -> tuple[int, int]:
        """Guess how many tokens will be sent for these texts, and how many received."""
        text_tokens = sum(math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN) for text in texts)
        prompt_tokens = math.ceil(len(self._prompt.encode()) / _BYTES_PER_TOKEN) + _TEMPLATE_TOKENS
        input_tokens = text_tokens + prompt_tokens * len(texts)
        output_tokens = text_tokens if self._reply_format == "rewrite" else _NAME_LIST_TOKENS * len(texts)
        return input_tokens, output_tokens

    def estimate(self, texts: Sequence[str]) -> RemoteEstimate:
        to_send = [text for text in texts if text.strip()]
        input_tokens, output_tokens = self._estimate_tokens(to_send)
        rate = min(self.pace.rate, self.pace.concurrency / _SECONDS_PER_REPLY)
        return RemoteEstimate(
            destination=self.destination(),
            requests=len(to_send),
            seconds=len(to_send) / rate,
            dollars=self.prices.dollars(input_tokens, output_tokens) if self.prices else None,
            paid=self.paid,
            tokens=input_tokens + output_tokens,
            repeats=self.repeats(len(to_send)),
        )

    def connect(self) -> None:
        self._server = connection.Connection(
            self._url, key_variable=self._key_variable, timeout=self.pace.timeout, title=self.traits.title
        )

    def send(self, batch: Sequence[str]) -> list[Result]:
        (text,) = batch
        try:
            body, reply, problem = self._completion(text)
        except connection.ContentFiltered as error:
            return [Failure(completions.FILTERED, str(error))]
        model = self._server.without_key(str(body.get("model") or ""))[: limits.NAME_CHARACTERS]
        with self._usage_lock:
            self._usage += completions.read_usage(body, model)
        return [self._result(text, self._server.without_key(reply), problem)]

    def _completion(self, text: str) -> tuple[Any, str, str]:
        """Return the server's response, what the model said, and why that cannot be scored ("" if it can)."""
        request = self._request(text)
        body = self._server.complete(request)
        try:
            return body, *completions.read_reply(body)
        except completions.NOT_A_COMPLETION:
            raise self._server.no_completion_error(body, request) from None

    def _request(self, text: str) -> dict[str, Any]:
        messages = [{"role": "system", "content": self._prompt}, {"role": "user", "content": text}]
        request: dict[str, Any] = {"messages": messages, "model": self._model, **self._sampling}
        if MAX_TOKENS.name in request:
            request[self._max_tokens_field] = request.pop(MAX_TOKENS.name)
        return request

    def _result(self, text: str, reply: str, problem: str) -> Result:
        if problem:
            return Failure(problem, reply)
        if self._reply_format == "names":
            return name_lists.listed_spans(text, reply)
        if name_lists.THINKING_END.search(reply):
            self._replies_hold_thinking = True
        return reply

    def take_usage(self) -> Usage:
        with self._usage_lock:
            usage = self._usage
            self._usage = Usage()
        return usage

    def notes(self) -> list[str]:
        notes = []
        if slot := _SLOT.search(self._prompt):
            notes.append(
                f"The prompt of {self.traits.title} holds {slot[0]}, which is sent as it stands. Each sentence follows "
                "as a message of its own."
            )
        if self._replies_hold_thinking:
            notes.append(
                f"{self.traits.title} puts its thinking into its replies, and a name in it counts as leaked. If your "
                "system drops the thinking, have the server leave it out of the reply too."
            )
        return notes


def _sampling_settings(spec: Spec) -> dict[str, float]:
    """Return the settings that are sent. One that is "none", or has no default and is not given, is left out."""
    values = {option: option.of(spec) for option in (TEMPERATURE, SEED, MAX_TOKENS)}
    return {
        option.name: int(value) if option.whole else value for option, value in values.items() if not math.isnan(value)
    }


def _prices(spec: Spec, input_price: float | None) -> Prices | None:
    if input_price is not None:
        return Prices(input_price, OUTPUT_PRICE.with_default(input_price).of(spec))
    if OUTPUT_PRICE.name in spec.options:
        raise InputError("Give the price of the tokens that are sent too (in a spec: price=).")
    return None


def _base_url(spec: Spec) -> str:
    if not (url := URL.of(spec)):
        raise InputError(f"Give the model's server, as in {KIND.example}. OpenAI's is {credentials.OPENAI_URL}.")
    if "api-version=" in url or "/openai/deployments/" in url:
        raise InputError(
            "That is Azure's older kind of address. Give the newer one, which is the same host followed by /openai/v1, "
            "and the deployment's name as the model."
        )
    return addresses.cloud_endpoint(url).removesuffix("/chat/completions")


def _key_variable(spec: Spec) -> str:
    """A spec is saved with audits, so what may be a key is refused, and not repeated."""
    name = KEY.of(spec)
    if name and name not in os.environ and not re.fullmatch(r"[A-Z]+\d?(?:_[A-Z0-9]{1,15})*", name):
        raise InputError(
            "Give the name of the environment variable that holds the key, in capitals, such as OUR_LLM_KEY. "
            "The key itself is never typed here."
        )
    return name


def _listed_with_own_prompt(spec: Spec, uploads: Path) -> bool:
    """Where the operator's line names no prompt, a visitor may bring one. All else must be as listed."""
    prompt = PROMPT.of(spec)
    if prompt is None or "\0" in str(prompt) or not prompt.resolve().is_relative_to(uploads.resolve()):
        return False
    other_options = {name: value for name, value in spec.options.items() if name != PROMPT.name}
    check_allowed(str(replace(spec, options=other_options)), shared=True, uploads=uploads)
    return True


KIND = Kind(
    name="llm",
    title="Language model (LLM)",
    build=LanguageModel,
    about="A prompted model on any OpenAI-compatible server. A key is read from the environment, and is never typed.",
    example="llm:llama3.2?url=http://localhost:11434/v1&reply=names",
    target=Text("MODEL", label="Model", help="the model, as the server calls it", placeholder="llama3.2", needed=True),
    options=(
        URL,
        KEY,
        REPLY,
        PROMPT,
        TEMPERATURE,
        SEED,
        MAX_TOKENS,
        MAX_TOKENS_FIELD,
        REPEAT,
        PRICE,
        OUTPUT_PRICE,
        service.RATE.with_default(PACE.rate),
        service.TIMEOUT.with_default(PACE.timeout),
        replace(service.VERSION, label=""),
        service.CONCURRENCY.with_default(PACE.concurrency),
        service.RETRIES.with_default(PACE.retries),
    ),
    remote=True,
    open_to_visitors=_listed_with_own_prompt,
    vocabularies=(Vocabulary({"PERSON": ["PERSON"]}, when=lambda spec: PROMPT.name not in spec.options),),
    rank=55,
)
