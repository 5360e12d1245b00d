"""Turns a system's redacted output for real messages into the results of one more masker of their audit.

The output is aligned once, when the audit is created. Output that does not belong to its original is unscored.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from piiaudit.alignment import invalid_replies
from piiaudit.alignment.documents import Redaction, read_redaction
from piiaudit.alignment.passages import PASSAGE_MISSING
from piiaudit.alignment.tokens import WORD
from piiaudit.audit.plan import Plan
from piiaudit.audit.setup import Setup
from piiaudit.engine import codec, stored
from piiaudit.engine.costs import Costs
from piiaudit.engine.store import Run
from piiaudit.errors import InputError
from piiaudit.inputs.files import counted, quoted
from piiaudit.maskers.base import Failure, Identity
from piiaudit.maskers.redacted import REDACTED_KIND, is_release
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress, silent

_MISSING = Failure("The message has no redacted output.")
_OF_ANOTHER = Failure("The output fits another message better, so rows may have slipped.")
_UNLIKE_THE_REST = Failure(
    "The output has other names or words than the message, unlike the rest of the release. It may be another message's."
)
_IN_PLAIN_WORDS = {
    invalid_replies.EMPTY: Failure("The output is empty."),
    invalid_replies.CUT_OFF: Failure("The output seems to be cut off."),
    invalid_replies.UNRELATED: Failure("The output is another text than the message, or a rewording of it."),
    invalid_replies.UNCLEAR: Failure("The output has a word that may be a person's name, or may only look like it."),
    PASSAGE_MISSING: Failure("The output lacks a passage of the message."),
}
_ADDS_NOTHING = (_MISSING, _IN_PLAIN_WORDS[invalid_replies.EMPTY], _IN_PLAIN_WORDS[invalid_replies.CUT_OFF])
# A system that gives substitutes does so throughout. Those in under this share of the outputs are not its work.
_RARE = 0.1
# The same for other details, since a system may substitute only dates, which few of the messages have.
_VERY_RARE = 0.02
# So many other messages are tried as the original of one output.
_MOST_RIVALS = 3
_MOST_SEARCHED = 200
_REPORT_EVERY = 1_000


def with_release(setup: Setup, name: str) -> Setup:
    """Return the set-up with the redacted output of this name as its first masker, in place of any earlier one."""
    spec = str(Spec(REDACTED_KIND.name, " ".join(name.replace("?", " ").split()) or "output"))
    return setup.model_copy(update={"maskers": (spec, *(other for other in setup.maskers if not is_release(other)))})


@dataclass(frozen=True, eq=False)
class AlignedRelease:
    """The results that a release has as a masker, with what the user should know of them."""

    # Encoded, for each sentence of the plan.
    results: list[str]
    # A hash of the output, which tells one release from another.
    version: str
    notes: tuple[str, ...]
    # The outputs that are not their message's, where it names nobody. No unscored case stands for those.
    unjoined: int

    def store(self, run: Run) -> None:
        """Store the results in a new run, which then has nothing to ask of this masker."""
        records = run.maskers()
        position = next(position for position, record in enumerate(records) if is_release(record.spec))
        identity = Identity(REDACTED_KIND.name, Spec.parse(records[position].spec).target, self.version)
        records[position] = replace(records[position], identity=identity, costs=Costs(place="elsewhere"))
        run.add_results(position, enumerate(self.results), records)
        status = run.get(stored.STATUS)
        run.set_status(replace(status, done=len(self.results), notes=(*status.notes, *self.notes)))


def align_release(plan: Plan, outputs: Sequence[str | None], progress: Progress = silent) -> AlignedRelease:
    """Work out what each output hides. `outputs` has one for each sentence of the plan, or None where it is missing.

    Raises InputError if most of the output does not belong to the messages.
    """
    texts = list(plan.texts())
    readings: list[Redaction | Failure] = []
    version = hashlib.sha256()
    for sentence, (text, output) in enumerate(zip(texts, outputs, strict=True)):
        if sentence % _REPORT_EVERY == 0:
            progress(f"Checking the redacted output: {sentence:,} of {len(texts):,}", sentence / len(texts))
        readings.append(_MISSING if output is None else read_redaction(text, output, plan.mentions(sentence)))
        version.update((output or "").encode("utf-8", "surrogatepass") + b"\0")

    failures = {
        sentence: _IN_PLAIN_WORDS.get(reading, reading)
        for sentence, reading in enumerate(readings)
        if isinstance(reading, Failure)
    }
    redactions = {sentence: reading for sentence, reading in enumerate(readings) if isinstance(reading, Redaction)}
    failures = _unlike_the_rest(redactions) | _of_other_messages(plan, texts, outputs, redactions) | failures
    _check_most_belongs(plan, failures)

    # With a reply, a failure is an answer, and so is never asked again.
    results = [
        codec.encode(Failure(failures[sentence].reason, reply=output or ""))
        if sentence in failures
        else codec.encode_hidden(redactions[sentence].hidden)
        for sentence, output in enumerate(outputs)
    ]
    notes = _notes(len(texts), failures, redactions)
    return AlignedRelease(results, version.hexdigest()[:16], notes, _count_unjoined(plan, failures))


def _count_unjoined(plan: Plan, failures: dict[int, Failure]) -> int:
    """Count the outputs that could name anybody, although their messages name nobody."""
    return sum(failure not in _ADDS_NOTHING and not plan.mentions(sentence) for sentence, failure in failures.items())


def _unlike_the_rest(redactions: dict[int, Redaction]) -> dict[int, Failure]:
    """Find the few outputs with other names or words in a release that otherwise only hides.

    Another copy of a form letter, in which the name stayed visible, looks just like a letter with a substitute.
    """
    changed = sum(bool(redaction.hidden) for redaction in redactions.values())
    substituting = [sentence for sentence, redaction in redactions.items() if redaction.substitutes_a_name]
    if len(substituting) > _RARE * changed:
        return {}
    reworded = [sentence for sentence, redaction in redactions.items() if redaction.is_reworded]
    with_other_details = [sentence for sentence, redaction in redactions.items() if redaction.new_words]
    unlike = substituting
    if len(reworded) <= max(_RARE * changed, 1):
        unlike += reworded
    if len(with_other_details) <= _VERY_RARE * changed:
        unlike += with_other_details
    return dict.fromkeys(unlike, _UNLIKE_THE_REST)


def _of_other_messages(
    plan: Plan, texts: Sequence[str], outputs: Sequence[str | None], redactions: dict[int, Redaction]
) -> dict[int, Failure]:
    """Find the outputs whose seeming substitutes are the very words of another message, which they fit without any.

    That other message is unscored too, since the output in its row cannot then be its own.
    """
    new_words = {sentence: set(found.new_words) for sentence, found in redactions.items() if found.new_words}
    holders = _messages_by_word(texts, set().union(*new_words.values()))
    failures = {}
    for sentence, words in new_words.items():
        rarest, *others = sorted((holders.get(word, set()) for word in words), key=len)
        if len(rarest) > _MOST_SEARCHED and not others:
            continue
        for rival in sorted(rarest.intersection(*others) - {sentence})[:_MOST_RIVALS]:
            reading = read_redaction(texts[rival], outputs[sentence] or "", plan.mentions(rival))
            if isinstance(reading, Redaction) and not reading.new_words:
                failures[sentence] = _OF_ANOTHER
                if outputs[rival] != outputs[sentence] and not _is_surely_its_own(redactions.get(rival)):
                    failures[rival] = _OF_ANOTHER
                break
    return failures


def _is_surely_its_own(redaction: Redaction | None) -> bool:
    """Tell whether an output is the message unchanged, or has substitutes that nothing shows to be misplaced."""
    return redaction is not None and (not redaction.hidden or bool(redaction.new_words))


def _messages_by_word(texts: Sequence[str], words: set[str]) -> dict[str, set[int]]:
    """Return the messages that hold each of these words."""
    holders: dict[str, set[int]] = defaultdict(set)
    if words:
        for sentence, text in enumerate(texts):
            for word in words.intersection(WORD.findall(text)):
                holders[word].add(sentence)
    return holders


def _check_most_belongs(plan: Plan, failures: dict[int, Failure]) -> None:
    if 2 * len(failures) <= plan.size:
        return
    reason, count = Counter(failure.reason for failure in failures.values()).most_common(1)[0]
    labels = sorted(plan.templates.templates[n].label for n, failure in failures.items() if failure.reason == reason)
    examples = ", ".join(map(quoted, labels[:3]))
    raise InputError(
        f"Most of the redacted output does not belong to the messages: {len(failures):,} of {plan.size:,} cannot be "
        f"scored. The commonest reason holds for {counted(count, 'message')}, such as {examples}. {reason} "
        "Check that --redacted names the whole output for these messages, in their order or with their ids."
    )


def _notes(size: int, failures: dict[int, Failure], redactions: dict[int, Redaction]) -> tuple[str, ...]:
    notes = []
    if failures:
        notes.append(
            f"For {len(failures):,} of {counted(size, 'message')}, the redacted output is missing or does not belong "
            "to the original. Those are unscored: their names count as neither hidden nor visible."
        )
    if not any(redaction.hidden for redaction in redactions.values()):
        notes.append("The redacted output hides nothing at all. Check that it is not a copy of the originals.")
    return tuple(notes)
