"""The `redacted:NAME` masker, which stands for the finished output of any system in an audit of real messages.

Its results are stored when the audit is created. Nobody picks it from a list, and it can never be run.
"""

from collections.abc import Iterable, Sequence

from piiaudit.errors import InputError
from piiaudit.maskers.base import Identity, Result, Traits
from piiaudit.maskers.kind import Kind
from piiaudit.maskers.options import Text
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress

_USUAL_NAMES = ("redacted", "output")


class RedactedOutput:
    """A masker that was run elsewhere, and of which only the redacted messages are known."""

    def __init__(self, spec: Spec) -> None:
        says_nothing = spec.target.casefold() in _USUAL_NAMES
        self.traits = Traits("Redacted output" if says_nothing else f"Redacted output ({spec.target})")

    def prepare(self, progress: Progress) -> Identity:
        raise self._cannot_run()

    def detect(self, texts: Sequence[str]) -> list[Result]:
        raise self._cannot_run()

    def check_texts(self, texts: Iterable[str]) -> list[str]:
        return []

    def _cannot_run(self) -> InputError:
        return InputError(
            f"{self.traits.title} is a finished release, and no masker that can be run on other text. "
            "To audit it, use: piiaudit run --messages FILE --redacted COLUMN"
        )


# Under another name than `KIND`, so that no list of maskers offers it.
REDACTED_KIND = Kind(
    name="redacted",
    title="Redacted output",
    build=RedactedOutput,
    about="The output of any system for real messages, as given to `piiaudit run --redacted`.",
    example="redacted:release.csv",
    target=Text("NAME", help="the column, file or folder with the output", needed=True),
    precomputed=True,
    open_to_visitors=lambda spec, uploads: True,
)


def is_release(spec: str) -> bool:
    """Tell whether a spec stands for redacted output."""
    return Spec.parse(spec).kind == REDACTED_KIND.name
