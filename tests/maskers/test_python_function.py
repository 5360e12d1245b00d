import sys
import uuid

import pytest

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent
from tests.maskers.services import SECRET


@pytest.fixture
def masker(tmp_path, monkeypatch):
    """A masker from the body of a function, in a module in the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    module = f"masker_{uuid.uuid4().hex}"

    def build(body, head="", target="detect"):
        (tmp_path / f"{module}.py").write_text(f"{head}\ndef detect(texts):\n    {body}\n")
        return build_masker(f"python:{module}:{target}")

    return build


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("[(0, 4, 'PERSON', 0.5)]", [(0, 4, "PERSON", 0.5)]),
        ("[[numpy.int64(0), numpy.int64(4), 'PERSON', numpy.float32(0.5)]]", [(0, 4, "PERSON", 0.5)]),
        ("[{'start': 0, 'end': 4, 'entity_type': 'PERSON'}]", [(0, 4, "PERSON", 1.0)]),
        ("'****'", "****"),
        ("()", []),
    ],
)
def test_answers_become_plain_values(masker, answer, expected):
    (result,) = masker(f"return ({answer} for text in texts)", "import numpy").detect(["Dave"])
    assert result == expected
    assert "np." not in repr(result)


@pytest.mark.parametrize(
    "answer",
    [
        "None",
        "7",
        "[(0, 5, 'P', 1)]",
        "[(-1, 2, 'P', 1)]",
        "[(3, 1, 'P', 1)]",
        "[(0, 1.5, 'P', 1)]",
        "['Dave']",
        "[(0, 4)]",
    ],
)
def test_an_impossible_answer_fails_only_its_text(masker, answer):
    bad, good = masker(f"return [{answer}, []]").detect(["Dave", "Dave"])
    assert isinstance(bad, Failure)
    assert good == []


def test_an_exception_fails_only_the_texts_that_cause_it(masker):
    results = masker("return [str(1 / int(text)) for text in texts]").detect(["1", "0", "2", "4", "0"])
    failure = Failure("ZeroDivisionError: division by zero")
    assert results == ["1.0", failure, "0.5", "0.25", failure]


def test_a_secret_in_an_exception_is_hidden(masker):
    (result,) = masker(f"raise OSError('{SECRET} at https://me:s3cret@host/a?k=s3cret')").detect(["a"])
    assert result == Failure("OSError: [hidden] at https://host/a")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["return []"], "0 results for 1 texts"),
        (["return 'a'"], "str instead of a list"),
        (["pass", "", "other"], "no function named other"),
        (["pass", "import absent_library"], "could not be imported.*absent_library"),
    ],
)
def test_a_function_that_cannot_work_stops_the_run(masker, arguments, message):
    with pytest.raises(MaskerError, match=message):
        masker(*arguments).detect(["a"])


def test_a_bad_spec_is_explained():
    with pytest.raises(InputError, match="python:MODULE:FUNCTION"):
        build_masker("python:masker")
    with pytest.raises(MaskerError, match="PYTHONPATH"):
        build_masker("python:absent.module:detect").prepare(silent)


def test_an_edit_changes_the_identity_and_the_answers(masker):
    """The edit keeps the file's size and second, which is all that Python's own bytecode cache looks at."""
    old = masker("return ['old']")
    identity, answers = old.prepare(silent), old.detect(["a"])
    new = masker("return ['new']")
    assert new.prepare(silent).key != identity.key
    assert (answers, new.detect(["a"])) == (["old"], ["new"])


def test_preparing_does_not_run_the_module(masker):
    assert masker("pass", "raise SystemExit").prepare(silent).kind == "python"
