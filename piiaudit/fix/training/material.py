"""Gathers the frames that a model learns from, and fills them to give an endless stream of examples."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from piiaudit.corpus import catalog, seeded
from piiaudit.downloads import public_files
from piiaudit.errors import DownloadError
from piiaudit.fix.training.frames import Example, Frame, frame_of_passage, frame_of_template
from piiaudit.fix.training.names import NameMaker
from piiaudit.inputs.options import ReadingOptions
from piiaudit.progress import Progress
from piiaudit.studies.passages.sources import load_passages, read_passages

_PUBLIC_FILES = ("wnut17/wnut17train.conll", "wikigold/wikigold.conll.txt")
# The shares of the examples. Public text teaches what is no name, which templates alone do not.
_OWN_SHARE = 0.2
_BUILT_IN_SHARE = 0.3
_PUBLIC_NAMED_SHARE = 0.25
_PUBLIC_UNNAMED_SHARE = 0.25
# Fewer frames of the audit's own get a smaller share, since the model would learn them by heart.
_OWN_FRAMES_FOR_FULL_SHARE = 40
_LOWER_CASE_SHARE = 0.1


@dataclass(frozen=True)
class Source:
    """Frames of one origin, with the share of the examples that they give."""

    title: str
    frames: Sequence[Frame]
    share: float


def sources_for(
    own: Sequence[Frame], languages: Collection[str], reserved: Collection[str], progress: Progress
) -> tuple[list[Source], list[str]]:
    """Return all that can be learned from, but for frames with a `reserved` key, and a note on what is missing."""
    own_keys = {frame.key for frame in own}
    built_in = [frame for frame in _built_in_frames(languages, progress) if frame.key not in own_keys]
    own_share = _OWN_SHARE * min(1, len(own) / _OWN_FRAMES_FOR_FULL_SHARE)
    sources = [
        Source("texts of the audit", own, own_share),
        Source("built-in templates and passages, which are model-written", built_in, _BUILT_IN_SHARE),
    ]
    notes = []
    try:
        public = _public_frames(progress)
    except DownloadError as error:
        notes.append(f"The model learned from no public text, so it may hide more ordinary words. {error}")
    else:
        named = [frame for frame in public if frame.places]
        unnamed = [frame for frame in public if not frame.places]
        credit = " ".join(public_files.FILES[key].citation for key in _PUBLIC_FILES)
        sources += [
            Source("texts of WNUT 2017 and WikiGold that name somebody", named, _PUBLIC_NAMED_SHARE),
            Source(f"of their texts that name nobody. {credit}", unnamed, _PUBLIC_UNNAMED_SHARE),
        ]
    allowed = (Source(one.title, [f for f in one.frames if f.key not in reserved], one.share) for one in sources)
    return [source for source in allowed if source.frames], notes


def _built_in_frames(languages: Collection[str], progress: Progress) -> list[Frame]:
    frames = [frame_of_passage(passage) for passage in load_passages("policy").passages]
    for key, entry in catalog.TEMPLATE_SETS.items():
        if not entry.download and entry.language in ("en", *languages):
            frames += map(frame_of_template, catalog.load_templates(key, progress).templates)
    return frames


def _public_frames(progress: Progress) -> list[Frame]:
    sets = (read_passages(public_files.fetch(key, progress), key, ReadingOptions()) for key in _PUBLIC_FILES)
    return [frame_of_passage(passage) for passages in sets for passage in passages.passages]


def examples(sources: Sequence[Source], names: NameMaker, seed: int) -> Iterator[Example]:
    """Yield examples without end. Every use of a frame has new people."""
    chooser = random.Random(seed)
    orders = [seeded.epochs(len(source.frames), seed) for source in sources]
    while True:
        (chosen,) = chooser.choices(range(len(sources)), [source.share for source in sources])
        frame = sources[chosen].frames[next(orders[chosen])]
        people = dict.fromkeys(place.person for place in frame.places)
        example = frame.fill({person: names.person() for person in people})
        lowered = example.text.lower()
        if chooser.random() < _LOWER_CASE_SHARE and len(lowered) == len(example.text):
            example = example._replace(text=lowered)
        yield example
