"""The `python:MODULE:FUNCTION` masker, which calls the user's own function on a list of texts."""

import importlib
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure, Identity, Result, Traits
from piiaudit.maskers.export_runtime import loaders
from piiaudit.maskers.export_runtime.replies import is_list
from piiaudit.maskers.export_spec import ExportSpec
from piiaudit.maskers.kind import Kind
from piiaudit.maskers.local_paths import without_folders
from piiaudit.maskers.misordering import resend_if_misordered
from piiaudit.maskers.offset_warnings import OffsetWarnings
from piiaudit.maskers.offsets import OFFSETS, TOP_SCORE, checked_spans, recorded_scale, unit_of
from piiaudit.maskers.options import LABELS, Number, Text
from piiaudit.maskers.python_sources import module_files, module_folder
from piiaudit.maskers.secrets import scrub
from piiaudit.maskers.spec import Spec
from piiaudit.maskers.subprocess_worker import interpreter, server
from piiaudit.maskers.subprocess_worker.interpreter import PYTHON, Interpreter, SubprocessError
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress

VERSION = Text("version", help="Your label for this release of the function. It is recorded with the audit.")
BATCH = Number("batch", 256, low=1, help="Texts in one call.")
TIMEOUT = Number("timeout", 600, low=1, help="Seconds that one call may take.")

_CONTRACT = "It must return, for each text, a list of (start, end, label, score) or the redacted string."

# Named in an identity, if the user's environment has them.
_LIBRARIES = ("presidio-analyzer", "spacy", "transformers", "torch", "gliner", "flair", "stanza", "scrubadub")

# The source that each module had when this process imported it.
_imported_digests: dict[str, str] = {}


class PythonFunction:
    """A masker that calls the user's function, in this process or in the user's own interpreter."""

    def __init__(self, spec: Spec) -> None:
        self._module, _, self._name = spec.target.partition(":")
        if not all(part.isidentifier() for part in (*self._module.split("."), self._name)):
            raise InputError(
                f"'python:{spec.target}' must read python:MODULE:FUNCTION, "
                "as in python:my_masker:detect for the function detect in my_masker.py."
            )
        self._target = spec.target
        self._version = VERSION.of(spec)
        self._unit = unit_of(spec)
        self._top_score = TOP_SCORE.of(spec)
        self._function: Callable[[list[str]], Any] | None = None
        python = interpreter.named_in(spec)
        title = f"{self._module}.{self._name}"
        if python:
            title += f" ({interpreter.title_detail(python)})"
        self.traits = Traits(
            title=title,
            person_labels=LABELS.of(spec) or (USUAL,),
            batch_size=int(BATCH.of(spec)),
            timeout_seconds=TIMEOUT.of(spec),
        )
        self._offset_warnings = OffsetWarnings(self.traits.title)
        self._interpreter = None
        if python:
            self._interpreter = Interpreter(python, title, TIMEOUT.of(spec), module_folder=module_folder(self._module))

    def prepare(self, progress: Progress) -> Identity:
        versions = [self._version] if self._version else []
        if self._interpreter:
            with closing(self._interpreter):
                installed = self._interpreter.call("versions")
                settings = {"source": self._source_digest(), "environment": interpreter.environment_digest(installed)}
            versions += [f"Python {installed['python']}"]
            versions += [f"{name} {installed[name]}" for name in _LIBRARIES if name in installed]
        else:
            settings = {"source": self._source_digest()}
        settings |= recorded_scale(self._top_score)
        if self._unit != OFFSETS.default:
            settings[OFFSETS.name] = self._unit
        return Identity("python", self._target, ", ".join(versions), settings)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        if not texts:
            return []
        results = resend_if_misordered(texts, self._call(texts), self._call)
        self._offset_warnings.observe(texts, results)
        return results

    def notes(self) -> list[str]:
        return self._offset_warnings.notes()

    def export_spec(self, labels: Collection[str], progress: Progress) -> ExportSpec | None:
        if self._unit != OFFSETS.default:
            return None
        arguments = {"module": self._module, "name": self._name, "top_score": self._top_score}
        server.look_in_current_folder()  # as a run does, which may not have started yet
        found = module_files(self._module)
        lacking = [f"the packages that {self._module} imports" if found.sources else f"the module {self._module}"]
        lacking += [f"the data in {name}" for name in found.data]
        return ExportSpec(
            loaders.python_function, arguments, files=found.sources, lacking=tuple(lacking), local_paths=found.data
        )

    def _call(self, texts: Sequence[str]) -> list[Result]:
        if self._function is None:
            self._function = self._load_in_interpreter(self._interpreter) if self._interpreter else self._load()
        argument = list(texts)  # a copy, since the function may change it
        try:
            answers = self._function(argument)
            if is_list(answers):
                answers = list(answers)
        except MaskerError:
            raise
        except Exception as error:
            if len(texts) == 1:
                return [Failure(_describe(error))]
            # Halving finds the texts at fault, so that their neighbours are still scored.
            half = len(texts) // 2
            return self._call(texts[:half]) + self._call(texts[half:])
        self._check_contract(texts, argument, answers)
        return [self._result(text, answer) for text, answer in zip(texts, answers, strict=True)]

    def _check_contract(self, texts: Sequence[str], argument: list[str], answers: Any) -> None:
        """Stop unless the answers can be matched to the texts. `argument` is their list as the function left it."""
        if not isinstance(answers, list):
            raise MaskerError(f"{self._target} returned {type(answers).__name__} instead of a list. {_CONTRACT}")
        if len(answers) != len(texts):
            raise MaskerError(f"{self._target} returned {len(answers)} results for {len(texts)} texts. {_CONTRACT}")
        if argument != list(texts) and len(argument) == len(texts) and all(text in argument for text in texts):
            raise MaskerError(f"{self._target} sorts the texts that it is given. Results must keep their order.")

    def _result(self, text: str, answer: Any) -> Result:
        if isinstance(answer, str):
            return str(answer)
        if isinstance(answer, Failure):
            return Failure(scrub(answer.reason))
        if is_list(answer) or isinstance(answer, Mapping):
            return checked_spans(text, answer, self._unit, self._top_score)
        return Failure(f"The function returned {type(answer).__name__} for this text. {_CONTRACT}")

    def _source_digest(self) -> str:
        try:
            if self._interpreter:
                digest = self._interpreter.call("source_digest", self._module)
            else:
                digest = server.source_digest(self._module)
        except MaskerError:
            raise
        except Exception as error:
            raise MaskerError(f"The module {self._module} could not be imported. {_describe(error)}") from None
        if digest is None:
            raise MaskerError(
                f"The Python module {self._module} was not found. "
                "Run piiaudit in the folder that holds it, or add that folder to PYTHONPATH."
            )
        return str(digest)

    def _load(self) -> Callable[[list[str]], Any]:
        digest = self._source_digest()
        try:
            module = importlib.import_module(self._module)
            if _imported_digests.get(self._module, digest) != digest:
                # Python would reuse its bytecode after an edit that keeps the file's size and second.
                if module.__spec__ and module.__spec__.cached:
                    Path(module.__spec__.cached).unlink(missing_ok=True)
                module = importlib.reload(module)
        except (Exception, SystemExit) as error:
            raise MaskerError(f"The module {self._module} could not be imported. {_describe(error)}") from None
        _imported_digests[self._module] = digest
        function = getattr(module, self._name, None)
        if not callable(function):
            raise MaskerError(f"The module {self._module} has no function named {self._name}.")
        return function

    def _load_in_interpreter(self, python: Interpreter) -> Callable[[list[str]], Any]:
        try:
            exists = python.call("has_function", self._module, self._name)
        except SubprocessError as error:
            raise MaskerError(f"The module {self._module} could not be imported. {_describe(error)}") from None
        if not exists:
            raise MaskerError(f"The module {self._module} has no function named {self._name}.")

        def function(texts: list[str]) -> Any:
            answers, texts_afterwards = python.call("run_function", self._module, self._name, texts)
            texts[:] = texts_afterwards  # so that a function which sorts its argument is noticed here too
            return answers

        return function


def _describe(error: BaseException) -> str:
    """A failure's reason is filed with the results, so a path keeps only its last part."""
    return scrub(without_folders(f"{type(error).__name__}: {error}"))


KIND = Kind(
    name="python",
    title="Your own Python function",
    build=PythonFunction,
    about="It takes a list of texts and returns, for each, a list of (start, end, label, score) or the redacted text.",
    example="python:my_masker:detect",
    target=Text("MODULE:FUNCTION", help="a function in the current folder or on PYTHONPATH"),
    options=(LABELS, OFFSETS, TOP_SCORE, VERSION, BATCH, TIMEOUT, PYTHON),
    runs_code=True,
    rank=90,
)
