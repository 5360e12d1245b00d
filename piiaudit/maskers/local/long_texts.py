"""What becomes of a text that is longer than a model's window, which is the most that it reads at once.

The transformers and GLiNER libraries ignore the rest of such a text, and so does a masker with `plain=true`. Any other
reads it in overlapping windows, as does the module that a fix hands over.
"""

from dataclasses import dataclass, replace

from piiaudit.maskers.local.checks import PLAIN

PLAIN_AND_CUT = replace(
    PLAIN,
    label="Call the library plainly",
    help="Run the model through its library's public calls alone, which ignore the end of a text that is too long for "
    "the model. Choose this unless your product splits long texts. It is several times slower.",
)


@dataclass
class LongTexts:
    """How a masker treats a text that is longer than its model's window, and whether it has met one."""

    in_windows: bool
    met: bool = False

    @property
    def identity_options(self) -> dict[str, str]:
        """An identity without this option reads in windows, as it does in stored audits and in the cache."""
        return {} if self.in_windows else {"long texts": "as the library"}

    def notes(self, title: str) -> list[str]:
        """Say what happened to the long texts, if there were any."""
        if not self.met:
            return []
        if self.in_windows:
            return [
                f"Some texts were too long for {title} to read at once, and were read in overlapping windows. Its "
                "library ignores the end of such a text. If your product calls the library without splitting long "
                "texts, audit it with plain=true."
            ]
        return [
            f"Some texts were too long for {title} to read to the end. Its library does not split them, so neither "
            "did this audit. If your product reads long texts in windows, audit it without plain=true."
        ]
