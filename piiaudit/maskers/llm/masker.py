"""A prompted language model on any OpenAI-compatible server: `llm:MODEL?url=BASE_URL&reply=rewrite|names`."""

import math
import os
import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.maskers.base import Failure, Identity, Prices, RemoteEstimate, Result, Usage
from piiaudit.maskers.kind import Kind, Vocabulary
from piiaudit.maskers.llm import completions, connection, name_lists, prompts
from piiaudit.maskers.options import Choice, Number, Prompt, Text
from piiaudit.maskers.permissions import check_allowed
from piiaudit.maskers.remote import addresses, service
from piiaudit.maskers.remote.sender import Pace
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress

PACE = Pace(rate=10, concurrency=4, timeout=120)
URL = Text(
    "url",
    variable=connection.OPENAI_ADDRESS,
    label="Server's address",
    help=f"The base URL, such as {connection.OPENAI_URL} or http://localhost:11434/v1.",
    placeholder="https://…/v1",
    needed=True,
)
KEY = Text(
    "key",
    label="Variable that holds the key",
    help="The name of an environment variable, never the key itself. Without it no key is sent, except that "
    f"{connection.OPENAI_KEY} goes to OpenAI, or to {connection.OPENAI_ADDRESS} if that is set.",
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
    "temperature", 0, high=2, label="Temperature", help="How freely it picks its words, from 0 to 2.", visitor=True
)
SEED = Number(
    "seed", high=2**53, whole=True, label="Seed", help="Sent only if you give one.", placeholder="None", visitor=True
)
MAX_TOKENS = Number(
    "max_tokens",
    low=1,
    whole=True,
    label="Most tokens in a reply",
    help="A reply that reaches this is unscored. Without it, the server's own limit holds.",
    placeholder="The server's limit",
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
_BYTES_A_TOKEN, _TEMPLATE_TOKENS, _LIST_TOKENS, _USUAL_LATENCY = 4, 12, 8, 1.0
_SLOT = re.compile(r"\{+\s*(?:text|input|message|sentence)\s*\}+", re.IGNORECASE)


class LanguageModel(service.Service):
    def __init__(self, spec: Spec) -> None:
        self._model, self._reply, self._url, self._variable = spec.target, REPLY.of(spec), _url(spec), _variable(spec)
        file = PROMPT.of(spec)
        self._prompt = prompts.read_prompt(file) if file else prompts.BUILT_IN[self._reply]
        self._settings: dict[str, float] = {TEMPERATURE.name: TEMPERATURE.of(spec)}
        self._settings |= {each.name: int(each.of(spec)) for each in (SEED, MAX_TOKENS) if each.name in spec.options}
        self._repeat = REPEAT.of(spec)
        super().__init__(spec, title=self._title(file), pace=PACE, per_request=1, price=None)
        self.traits = replace(self.traits, smallest_batch=self.pace.concurrency, prompt=self._prompt)
        if self.price is None and OUTPUT_PRICE.name in spec.options:
            raise InputError("Give the price of the tokens that are sent too (in a spec: price=).")
        self.prices = None if self.price is None else Prices(self.price, OUTPUT_PRICE.usually(self.price).of(spec))
        # Somebody else's server is taken to charge, unless its price is given as 0.
        self.paid = any(self.prices) if self.prices else not addresses.is_loopback(self._url)
        self._usage, self._counting, self._thinks_aloud = Usage(), threading.Lock(), False

    def _title(self, file: Path | None) -> str:
        """Two prompts can have one file name, so a few digits of the hash stand beside it."""
        parts = ["rewriting" if self._reply == "rewrite" else "listing"]
        parts += [f"prompt “{file.stem}” {prompts.digest(self._prompt)[:6]}"] if file else []
        parts += [f"temperature {temperature:g}"] if (temperature := self._settings[TEMPERATURE.name]) else []
        parts += [f"seed {self._settings[SEED.name]}"] if SEED.name in self._settings else []
        return f"{self._model.rstrip('/').rpartition('/')[2]} ({', '.join(parts)})"

    def prepare(self, progress: Progress) -> Identity:
        connection.key_for(self._url, self._variable, self.traits.title)
        # The hash stands for the prompt, since a user's may quote names and an identity is filed without them.
        whose = "built-in, " * (self._prompt in prompts.BUILT_IN.values())
        options = {"url": self._url, "reply": self._reply, "prompt": f"{whose}SHA-256 {prompts.digest(self._prompt)}"}
        settings = {name: f"{value:.16g}" for name, value in self._settings.items()}
        return Identity("llm", self._model, self.version, options | {SEED.name: "none"} | settings)

    def destination(self) -> str:
        return addresses.origin(self._url)

    def repeats(self, texts: int) -> int:
        return min(texts, min(max(texts // 10, 20), 200) if math.isnan(self._repeat) else int(self._repeat))

    def units(self, batch: Sequence[str]) -> float:
        return sum(self._guess(batch)) / 1e6

    def _guess(self, texts: Sequence[str]) -> tuple[int, int]:
        """The tokens sent and received."""
        own = sum(math.ceil(len(text.encode(errors="replace")) / _BYTES_A_TOKEN) for text in texts)
        each = math.ceil(len(self._prompt.encode()) / _BYTES_A_TOKEN) + _TEMPLATE_TOKENS
        return own + each * len(texts), own if self._reply == "rewrite" else _LIST_TOKENS * len(texts)

    def estimate(self, texts: Sequence[str]) -> RemoteEstimate:
        sent = list(filter(str.strip, texts))
        tokens, rate = self._guess(sent), min(self.pace.rate, self.pace.concurrency / _USUAL_LATENCY)
        dollars = self.prices.dollars(*tokens) if self.prices else None
        about = self.destination(), len(sent), len(sent) / rate, dollars, self.paid
        return RemoteEstimate(*about, tokens=sum(tokens), repeats=self.repeats(len(sent)))

    def connect(self) -> None:
        self._server = connection.Connection(self._url, self._variable, self.pace.timeout, self.traits.title)

    def send(self, batch: Sequence[str]) -> list[Result]:
        (text,) = batch
        names = {MAX_TOKENS.name: connection.limit_field(self._url)}
        settings = {names.get(name, name): value for name, value in self._settings.items()}
        messages = [{"role": "system", "content": self._prompt}, {"role": "user", "content": text}]
        try:
            body = self._server.complete(model=self._model, messages=messages, **settings)
        except connection.ContentFiltered as error:
            return [Failure(completions.FILTERED, str(error))]
        try:
            reply, fault = completions.reply_of(body)
        except completions.NOT_A_COMPLETION:
            raise self._server.no_completion(body) from None
        model = self._server.without_key(str(body.get("model") or ""))[: limits.NAME_CHARACTERS]
        with self._counting:
            self._usage += completions.usage_of(body, model)
        return [self._result(text, self._server.without_key(reply), fault)]

    def _result(self, text: str, reply: str, fault: str) -> Result:
        if fault:
            return Failure(fault, reply)
        if self._reply == "names":
            return name_lists.listed_spans(text, reply)
        self._thinks_aloud |= bool(name_lists.THINKING_ENDS.search(reply))
        return reply

    def take_usage(self) -> Usage:
        with self._counting:
            usage, self._usage = self._usage, Usage()
        return usage

    def notes(self) -> list[str]:
        notes = []
        if slot := _SLOT.search(self._prompt):
            notes.append(
                f"The prompt of {self.traits.title} holds {slot[0]}, which is sent as it stands. Each sentence follows "
                "as a message of its own."
            )
        if self._thinks_aloud:
            notes.append(
                f"{self.traits.title} puts its thinking into its replies, and a name in it counts as leaked. If your "
                "system drops the thinking, have the server leave it out of the reply too."
            )
        return notes


def _url(spec: Spec) -> str:
    if not (url := URL.of(spec)):
        raise InputError(f"Give the model's server, as in {KIND.example}. OpenAI's is {connection.OPENAI_URL}.")
    return addresses.cloud_endpoint(url).removesuffix("/chat/completions")


def _variable(spec: Spec) -> str:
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
    rest = {name: value for name, value in spec.options.items() if name != PROMPT.name}
    check_allowed(str(replace(spec, options=rest)), shared=True, uploads=uploads)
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
        REPEAT,
        PRICE,
        OUTPUT_PRICE,
        service.RATE.usually(PACE.rate),
        service.TIMEOUT.usually(PACE.timeout),
        replace(service.VERSION, label=""),
        service.CONCURRENCY.usually(PACE.concurrency),
        service.RETRIES.usually(PACE.retries),
    ),
    remote=True,
    open_to_visitors=_listed_with_own_prompt,
    vocabularies=(Vocabulary({"PERSON": ["PERSON"]}, when=lambda spec: PROMPT.name not in spec.options),),
    rank=55,
)
