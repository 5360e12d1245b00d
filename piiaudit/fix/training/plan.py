"""What a training run stores: its plan, and then what the model has learned from."""

from pathlib import Path
from typing import ClassVar

from piiaudit.corpus.name_parts import PersonName
from piiaudit.engine.store import Run
from piiaudit.engine.stored import StoredPlan, StoreKey
from piiaudit.engine.study import TRAINING
from piiaudit.fix.training.frames import Frame
from piiaudit.fix.training.real_text import ComparedMasker, LabelledText, RealTextAnswers
from piiaudit.maskers.recipe.file import TRAINED_MODEL
from piiaudit.records import Record

TITLE = "the trained model"
# Both are narrow, so that they train in minutes without a GPU. The first ignores case, which suits chat.
ENGLISH_BASE = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
STEPS = 800


class TrainingPlan(StoredPlan):
    """All that a training needs. The run's texts are the searched sentences, which the finished model answers."""

    KIND: ClassVar[str] = TRAINING

    # The id of the audit that needs a fix.
    audit: str
    base: str
    steps: int
    seed: int
    # The commonest first.
    languages: tuple[str, ...]
    # The audit's templates or messages to learn from, by their positions and as frames.
    templates: tuple[int, ...]
    frames: tuple[Frame, ...]
    # Whether they come from real messages, of which the model may then remember some words.
    from_messages: bool
    # The audit's names to learn from, each with a weight that is higher in the groups that are served worse.
    names: tuple[tuple[PersonName, float], ...]
    # The words of names, and the keys of frames, that are kept for the search, the validation and the real text.
    reserved_words: tuple[str, ...]
    reserved_keys: tuple[str, ...]
    # The number in the audit of each of the run's texts.
    sentences: tuple[int, ...]
    compared: ComparedMasker | None
    # The user's own labelled text. Without any, public text is used if there is some in the language.
    real_text: tuple[LabelledText, ...]


class Learned(Record):
    """What a model has been trained on."""

    base_version: str
    # Every word of every name, and the key of every frame.
    words: frozenset[str]
    keys: frozenset[str]
    # A phrase for each source of text, with its size.
    sources: tuple[str, ...]
    seconds: float


LEARNED = StoreKey[Learned | None]("learned", Learned | None, None)
REAL_TEXT = StoreKey[RealTextAnswers | None]("real_text", RealTextAnswers | None, None)


def model_folder(run: Run) -> Path:
    """Return where a training run keeps its model."""
    return run.folder / TRAINED_MODEL
