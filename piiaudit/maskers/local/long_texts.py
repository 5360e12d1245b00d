"""What becomes of a text that is longer than a model's window, which is the most that it reads at once.

The transformers and GLiNER libraries ignore the rest of such a text, so a product that calls them plainly leaves
the names there visible. An audit does as they do, unless it is told that the product reads in windows.
"""

from dataclasses import dataclass

from piiaudit.maskers.options import Switch

WINDOWS = Switch(
    "windows",
    label="Read long texts in windows",
    help="The library ignores the end of a text that is too long for the model. This reads it in overlapping windows "
    "instead. Choose it only if your product does so too.",
    visitor=True,
)


@dataclass
class LongTexts:
    """How a masker treats a text that is longer than its model's window, and whether it has met one."""

    in_windows: bool
    met: bool = False

    @property
    def title_detail(self) -> str:
        return "in windows" if self.in_windows else ""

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
                "library does not do that by default, so these results hold only for a product that does."
            ]
        return [
            f"Some texts were too long for {title} to read to the end. Its library does not split them, so neither "
            "did this audit. If your product reads long texts in windows, audit it with windows=true."
        ]
