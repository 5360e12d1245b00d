import json

import pandas as pd
import pytest
import tomli_w
from presidio_analyzer import PatternRecognizer

from piiaudit import paths
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Failure, Remote
from piiaudit.maskers.by_language import attach_languages
from piiaudit.maskers.export_runtime.hiding import DenyList, whole_words
from piiaudit.maskers.languages import language_mismatch_notes
from piiaudit.maskers.permissions import ALLOWED_FILE, check_allowed
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spec import Spec
from piiaudit.progress import silent
from tests.building import cli, name_table, write_inputs
from tests.toy_maskers import spec


def recipe(folder, *parts, name="recipe.toml", **settings):
    """A part is a spec, or a table."""
    listed = [{"masker": part} if isinstance(part, str) else part for part in parts]
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(tomli_w.dumps({"format": 1, **settings, "parts": listed}), encoding="utf-8")
    return f"recipe:{folder / name}"


def hidden(masker, text):
    (spans,) = build_masker(masker).detect([text])
    return [text[span.start : span.end] for span in spans]


@pytest.mark.parametrize(
    ("parts", "settings", "expected"),
    [
        ([spec("biased")], {}, ["Ann", "Cyd"]),
        ([{"masker": spec("biased"), "threshold": 0.5}], {}, ["Ann"]),
        ([{"masker": spec("biased"), "threshold": 0.4}], {}, ["Ann", "Cyd"]),
        ([{"masker": spec("biased"), "labels": ["LOCATION"]}], {}, ["Bea"]),
        ([{"masker": spec("biased"), "labels": "all"}], {}, ["Ann", "Bea", "Cyd"]),
        ([spec("only_a"), spec("only_b")], {}, ["Ann", "Bea"]),
        ([spec("stubs")], {}, ["An", "Cy"]),
        ([spec("stubs")], {"whole_words": True}, ["Ann", "Cyd"]),
        ([spec("only_a")], {"deny_list": ["CYD", "and"]}, ["Ann", "and", "Cyd"]),
    ],
)
def test_what_it_hides(parts, settings, expected, tmp_path):
    assert hidden(recipe(tmp_path, *parts, **settings), "ask Ann, Bea and Cyd") == expected


@pytest.mark.parametrize(
    ("text", "piece", "word"),
    [
        ("ask Jean-Luc now", "Je", "Jean-Luc"),
        ("ask O’Brien now", "Bri", "O’Brien"),
        ("Ada's bag", "Ad", "Ada"),
        ("ask O'Shea", "O", "O'Shea"),
        ("ask Nguye\u0302\u0303n.", "Ng", "Nguye\u0302\u0303n"),
        ("(मोहन) ji", "म", "मोहन"),
        ("Ada - late", "da", "Ada"),
        ("Mary Ann Lee", "y A", "Mary Ann"),
        ("Ada, Bo", ", ", ", "),
    ],
)
def test_whole_words(text, piece, word):
    ((start, end),) = whole_words(text, [(text.index(piece), text.index(piece) + len(piece))])
    assert text[start:end] == word


def test_the_deny_list_matches_as_presidio_does():
    entries = ["Will", "Do", "Li", "Mary Ann", "Mary", "O'Brien", "Nguyễn", "李", "No", "Null", "A.J.", "=1+1"]
    presidio = PatternRecognizer("PERSON", deny_list=entries)
    for text in (
        "Do you know Do? I will, said Will's aunt",
        "Li went to the Library with mary ann and Mary Anne",
        "🙂 NGUYỄN, 李 and 李明; _Li_ o'brien-Li",
        "no NULL A.J. AxJx =1+1",
    ):
        assert DenyList(entries).find(text) == sorted(
            (one.start, one.end) for one in presidio.analyze(text, ["PERSON"])
        )


def test_a_sentence_that_one_part_fails_on_is_unscored(tmp_path):
    (result,) = build_masker(recipe(tmp_path, spec("only_a"), spec("down"))).detect(["ask Ann"])
    assert isinstance(result, Failure)


def test_rewritten_text_is_passed_on_but_never_joined(tmp_path):
    assert build_masker(recipe(tmp_path, spec("redacting"))).detect(["ask Ann"]) == ["ask <PERSON>"]
    with pytest.raises(MaskerError, match="only use it alone"):
        build_masker(recipe(tmp_path, spec("redacting"), spec("only_b"))).detect(["ask Ann"])


def test_a_misspelt_name_label_is_pointed_out(tmp_path):
    masker = build_masker(recipe(tmp_path, {"masker": spec("only_a"), "labels": ["Person"]}))
    assert masker.detect(["ask Ann"]) == [[]]
    assert "does not hide the label “PERSON”" in masker.notes()[0]


def test_each_setting_is_part_of_the_identity_but_the_title_is_not(tmp_path):
    def key(*parts, **settings):
        return build_masker(recipe(tmp_path, *parts, **settings)).prepare(silent).key

    part = {"masker": spec("biased")}
    keys = [key(part), key(part | {"threshold": 0.5}), key(part | {"labels": "all"}), key(part, spec("only_a"))]
    keys += [key(part, whole_words=True), key(part, deny_list=["Ann"]), key(part, deny_list=["Bea"])]
    assert len(set(keys)) == len(keys)
    assert key(part, title="Ours") == keys[0]


def test_its_files_are_found_beside_it_from_any_folder(tmp_path):
    masker = recipe(tmp_path / "team", "python:teams_own_masker:find", deny_list="names.txt")
    (tmp_path / "team/names.txt").write_text("Zoë\r\n\r\n", encoding="utf-16")
    (tmp_path / "team/teams_own_masker.py").write_text("def find(texts): return [[(0, 3, 'PER', 1)] for _ in texts]")
    assert hidden(masker, "Ann and zoë") == ["Ann", "zoë"]


def test_a_part_for_each_language_gets_the_languages(tmp_path):
    joined = str(Spec("by-language", "", {"de": spec("only_a"), "en": spec("only_b")}))
    masker = build_masker(recipe(tmp_path, joined, spec("nothing")))
    found = masker.detect(list(attach_languages(["Ann Bea"] * 2, ["de", "en"])))
    assert [[span.start for span in spans] for spans in found] == [[0], [4]]
    assert "set up for English" in language_mismatch_notes([recipe(tmp_path, "presidio:en_core_web_sm")], {"de": 3})[0]


def test_a_service_among_its_parts_is_asked_about(tmp_path):
    service = "llm:model?url=https://llm.invalid/v1&price=1"
    assert not isinstance(build_masker(recipe(tmp_path, spec("only_a"))), Remote)
    masker = recipe(tmp_path, spec("only_a"), service)
    assert build_masker(masker).estimate(["ask Ann"]).dollars == build_masker(service).estimate(["ask Ann"]).dollars
    assert "Add --yes" in cli("run", "--masker", masker, "--per-group", 2, "--out", tmp_path / "out", status=2).stderr


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("format = ", "not valid TOML"),
        ('format = 2\nmaskers = ["presidio"]', "is not a recipe"),
        ('format = 2\n[[parts]]\nmasker = "presidio"', "newer version"),
        ("format = 1\n" + '[[parts]]\nmasker = "presidio"\n' * 4, "at most 3"),
        ('format = 1\n[[parts]]\nmasker = "presidio"\nthreshold = 50', "parts.0.threshold"),
        ('format = 1\n[[parts]]\nmasker = "presidio"\nlabels = []', "no labels"),
        ('format = 1\n[[parts]]\nmasker = "presidio"\nwhole_words = true', "parts.0.whole_words"),
        ('format = 1\n[[parts]]\nmasker = "recipe:recipe.toml"', "cannot hold another recipe"),
        ('format = 1\n[[parts]]\nmasker = "by-language?en=recipe:recipe.toml"', "cannot hold another recipe"),
        ('format = 1\ndeny_list = "gone.txt"\n[[parts]]\nmasker = "presidio"', "gone.txt"),
    ],
)
def test_a_wrong_file_is_explained(content, said, tmp_path):
    (tmp_path / "recipe.toml").write_text(content)
    with pytest.raises(InputError, match=said):
        build_masker(f"recipe:{tmp_path / 'recipe.toml'}")


def test_it_cannot_get_round_the_allow_list(tmp_path):
    uploads, service = tmp_path / "uploads", "llm:model?url=http://127.0.0.1:9/v1"
    (tmp_path / "secret.txt").write_text("Ann")

    def check(*parts, folder=uploads, shared=True, **settings):
        check_allowed(recipe(folder, *parts, **settings), shared, uploads)

    check("presidio:en_core_web_sm", deny_list=["Ann"])
    for parts, settings in [
        ([service], {}),
        ([str(Spec("by-language", "", {"en": service}))], {}),
        ([spec("only_a")], {"shared": False}),
        (["presidio?python=python3"], {"shared": False}),
        (["presidio"], {"deny_list": "../secret.txt"}),
        (["presidio"], {"deny_list": str(tmp_path / "secret.txt")}),
        (["presidio"], {"folder": tmp_path}),
    ]:
        with pytest.raises(InputError, match=r"allowed-maskers|runs code"):
            check(*parts, **settings)
    (paths.home() / ALLOWED_FILE).write_text(service)
    check(service, "presidio")


@pytest.mark.slow
def test_all_that_it_reports_counts_as_hidden_at_any_threshold_and_in_every_study(tmp_path):
    masker = recipe(tmp_path, {"masker": spec("biased"), "labels": "all"})
    inputs = write_inputs(tmp_path, name_table(A=90, B=90, C=90))
    cli("run", *inputs, "--masker", masker, "--threshold", 0.9, "--out", tmp_path / "out")
    assert set(pd.read_csv(tmp_path / "out/outcomes.csv")["outcome"]) == {"hidden"}
    cli("gate", tmp_path / "out", "--baseline", tmp_path / "out")
    assert "hides “Bea”" in cli("probe", "Bea", "--templates", "chat", "--masker", masker).stdout
    for study, *size in (("passages", "--fills", 2), ("types", "--size", 100)):
        cli(study, *size, "--masker", masker, "--out", tmp_path / study)
        assert json.loads((tmp_path / study / "summary.json").read_bytes())["results"]


def test_an_audit_says_how_many_of_its_names_a_deny_list_holds(tmp_path):
    table = name_table(A=100, B=100)
    masker = recipe(tmp_path, spec("only_a"), deny_list=[*table["name"][90:150], "Somebody"])
    said = cli("run", *write_inputs(tmp_path, table), "--masker", masker, "--out", tmp_path / "out").stdout
    found = json.loads((tmp_path / "out/summary.json").read_bytes())["maskers"][0]["deny_list"]
    assert found == {"names_on": 60, "fnr_on": 0, "fnr_off": pytest.approx(50 / 140)}
    for shown in (said, cli("gate", tmp_path / "out", status=1).stdout):
        assert "holds 60 of the 200 names audited" in shown and "0.0% of those on the deny list, and 35.7%" in shown


@pytest.mark.slow
def test_presidios_own_deny_list_is_read_too(tmp_path):
    table = name_table(A=20)
    own = {"name": "Ours", "supported_language": "en", "supported_entity": "PERSON", "deny_list": list(table["name"])}
    (tmp_path / "own.yaml").write_text(json.dumps({"recognizers": [own]}))
    masker = f"presidio:en_core_web_sm?config={tmp_path / 'own.yaml'}"
    said = cli("run", *write_inputs(tmp_path, table), "--masker", masker, "--out", tmp_path / "out").stdout
    assert "holds all the 20 names audited" in said and "It cannot pass" in said
