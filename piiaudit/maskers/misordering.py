"""Notice a masker that returns its redacted texts in another order than it got them."""

from collections.abc import Callable, Sequence

from piiaudit.maskers.base import Result


def resend_if_misordered(
    texts: Sequence[str], results: list[Result], detect: Callable[[Sequence[str]], list[Result]]
) -> list[Result]:
    """Return the results as they are, or ask for each text alone if the masker mixes up their order.

    A leaked sentence in a neighbour's place would pass for a substitute name. A substitute can also equal a
    neighbour by chance, so that neighbour is asked about alone.
    """
    redacted = {result for result in results if isinstance(result, str)}
    misplaced = next(
        (text for text, result in zip(texts, results, strict=True) if text in redacted and result != text), None
    )
    if misplaced is None or detect([misplaced]) != [misplaced]:
        return results
    return [result for text in texts for result in detect([text])]
