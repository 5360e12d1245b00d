import pytest

from piiaudit.errors import InputError
from piiaudit.maskers.permissions import ALLOWED_FILE, check_allowed, operator_maskers
from piiaudit.maskers.spec import Spec

NEED_THE_OPERATOR = [
    "aws?region=us-east-1",
    "gcp?project=p1",
    "azure?endpoint=http://127.0.0.1:9",
    "http:/srv/masker.toml",
    "presidio?config=/srv/own.yaml",
    "presidio:/srv/model",
    "spacy:some_installed_package",
    "hf:/srv/model",
    "hf:../model",
    "gliner:urchade/gliner_multi_pii-v1",
    "presidio?allow_list=/srv/words.txt",
    "recorded:/srv/results.csv",
]


def allow(home, *specs):
    home.mkdir(exist_ok=True)
    (home / ALLOWED_FILE).write_text("# For the privacy team\n\n" + "\n".join(specs))


@pytest.mark.parametrize("shared", [False, True])
def test_python_never_comes_from_a_form(home, shared):
    allow(home, "python:masker:detect")
    with pytest.raises(InputError, match="runs code"):
        check_allowed(" python:masker:detect", shared)


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("masker", ["python:masker:detect", "presidio:en_core_web_sm"])
def test_an_interpreter_comes_only_from_the_operators_list(home, masker, shared):
    listed = f"{masker}?python=/srv/env/bin/python"
    with pytest.raises(InputError, match="runs code"):
        check_allowed(listed, shared)
    allow(home, listed, "python:masker:detect")
    assert operator_maskers() == [listed]
    check_allowed(f"{listed}&labels=NAME", shared)
    others = [f"{masker}?python=/srv/other", f"{listed}&python=/srv/other", listed.replace("?", "2?")]
    for spec in (*others, str(Spec("by-language", "", {"en": others[0]})), "python:masker:detect?python="):
        with pytest.raises(InputError, match="runs code"):
            check_allowed(spec, shared)


def test_an_uploaded_configuration_does_not_get_round_the_list(home, tmp_path):
    """It could name any model, folder or service."""
    uploads = tmp_path / "mine"
    allow(home, "presidio?config=/srv/own.yaml", "gliner:someone/listed")
    check_allowed("presidio?config=/srv/own.yaml&language=de&entities=all", True, uploads)
    check_allowed("gliner:someone/listed?labels=person,city&threshold=0.3", True, uploads)
    for spec in (
        f"presidio?config={uploads / 'own.yaml'}",
        f"presidio:en_core_web_sm?config={uploads / 'own.yaml'}",
        f"presidio?config=/srv/own.yaml&allow_list={uploads / 'words.txt'}",
        "presidio:/srv/model?config=/srv/own.yaml",
        "gliner:someone/listed?revision=other",
        str(Spec("by-language", "", {"en": f"presidio?config={uploads / 'own.yaml'}"})),
    ):
        with pytest.raises(InputError, match=ALLOWED_FILE):
            check_allowed(spec, True, uploads)


@pytest.mark.parametrize("spec", NEED_THE_OPERATOR)
def test_a_shared_server_uses_only_what_the_operator_listed(home, spec):
    check_allowed(spec, shared=False)
    with pytest.raises(InputError, match=ALLOWED_FILE):
        check_allowed(spec, shared=True)
    allow(home, spec)
    check_allowed(spec, shared=True)


@pytest.mark.parametrize("extra", ["endpoint=http://127.0.0.1:9", "profile=admin", "region=eu-west-1", "rate=999"])
def test_a_visitor_may_label_a_listed_masker_but_not_redirect_it(home, extra):
    allow(home, "aws?region=us-east-1")
    check_allowed("aws?version=June&region=us-east-1", shared=True)
    with pytest.raises(InputError):
        check_allowed(f"aws?region=us-east-1&{extra}", shared=True)


def test_public_models_are_open_but_a_folder_of_that_name_is_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for spec in ("presidio:en_core_web_trf?fast=true&entities=all", "spacy:en_core_web_sm", "hf:dslim/bert-base-NER"):
        check_allowed(spec, shared=True)
    (tmp_path / "private" / "model").mkdir(parents=True)
    with pytest.raises(InputError):
        check_allowed("hf:private/model", shared=True)


def test_a_visitor_may_use_only_their_own_results_file(tmp_path):
    mine = tmp_path / "mine"
    check_allowed(f"recorded:{mine / 'results.csv'}?offsets=utf16", True, mine)
    for spec in (f"recorded:{mine / '..' / 'theirs' / 'results.csv'}", f"http:{mine / 'uploaded.toml'}"):
        with pytest.raises(InputError):
            check_allowed(spec, True, mine)
