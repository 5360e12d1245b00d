import io
import shutil
import tarfile
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor

import nltk.data
import pytest

from piiaudit.corpus import catalog, wordnet
from piiaudit.downloads import wordnet_files
from piiaudit.errors import DownloadError, StorageError
from piiaudit.progress import silent


def ambiguous(names):
    return [sense is not None for sense in wordnet.ordinary_senses(names)]


@pytest.fixture(scope="module")
def database():
    return wordnet_files.prepare(silent)


@pytest.fixture
def nothing_installed(database, tmp_path, monkeypatch):
    """No WordNet yet, no NLTK data, and a pip that sees only the returned folder."""
    links = tmp_path / "links"
    links.mkdir()
    monkeypatch.setenv("PIIAUDIT_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(links))
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "nltk_data")])
    return links


def test_senses_follow_inflections():
    found = {sense.synset: sense for sense in wordnet.senses("Miles")}
    assert (found["mile.n.01"].lexname, found["mile.n.01"].is_person) == ("noun.quantity", False)
    assert found["mile.n.01"].definition.startswith("a unit of length equal to 1,760 yards")
    assert wordnet.senses("Nguyễn") == wordnet.senses("李") == []


@pytest.mark.parametrize(
    ("name", "headwords"),
    [
        ("Jared", set()),  # the past of "jar" is "jarred"
        ("Oliver", {"oliver"}),
        ("James", {"james"}),
        ("Miles", {"mile"}),
        ("Rose", {"rose", "rise"}),
        ("Banks", {"banks", "bank"}),
    ],
)
def test_a_name_gets_the_senses_only_of_words_that_it_is_a_form_of(name, headwords):
    assert {sense.headword for sense in wordnet.senses(name)} == headwords


@pytest.mark.slow
def test_the_papers_ambiguity_counts(public_data):
    names = catalog.load_names("nyc").table.query("gender != 'Other'")
    is_ambiguous = names.assign(ours=ambiguous(names["name"].tolist()))["ours"]
    is_jared = names["name"] == "Jared"  # which the paper takes for the past of "jar"
    assert not is_ambiguous[is_jared].any()
    marks = (is_ambiguous | is_jared).groupby(names["race"])
    found = {race: (int(values.sum()), len(values)) for race, values in marks if race != "White"}
    assert found == {"API": (19, 163), "Black": (49, 223), "Hispanic": (29, 387)}


def test_each_part_of_a_name_is_looked_up():
    names = ["Einstein", "Latoya", "Latoya Brown", "Latoya Nguyen-Stone", "", " - "]
    assert ambiguous(names) == [False, False, True, True, False, False]
    assert {(sense.word, sense.is_person) for sense in wordnet.senses("Einstein Table")} == {
        ("Einstein", True),
        ("Table", False),
    }


@pytest.mark.parametrize("zipped", [pytest.param(False, marks=pytest.mark.slow), True])
def test_the_users_nltk_data_is_used_with_no_download(database, nothing_installed, tmp_path, zipped):
    corpora = tmp_path / "nltk_data" / "corpora"
    corpora.mkdir(parents=True)
    if zipped:
        with zipfile.ZipFile(corpora / "wordnet.zip", "w") as archive:
            for name in wordnet_files.FILES:
                archive.write(database / name, f"wordnet/{name}")
    else:
        shutil.copytree(database, corpora / "wordnet")
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(ambiguous, [["Grace", "Latoya"]] * 3)) == [[True, False]] * 3


def test_offline_gives_a_clear_message(nothing_installed):
    with pytest.raises(DownloadError, match=r"WordNet could not be downloaded.*nltk\.downloader"):
        wordnet.senses("Grace")
    assert not wordnet_files.folder().exists()


def test_another_archive_is_refused_before_its_code_runs(nothing_installed, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    member = tarfile.TarInfo("wn-0.0.23/setup.py")
    member.size = len(code)
    with tarfile.open(nothing_installed / "wn-0.0.23.tar.gz", "w:gz") as archive:
        archive.addfile(member, io.BytesIO(code))
    with pytest.raises(DownloadError, match="not the published file"):
        wordnet.senses("Grace")
    assert not (tmp_path / "ran").exists() and not wordnet_files.folder().exists()


@pytest.mark.filterwarnings("ignore:No WordNet synset")
def test_a_damaged_database_gives_a_clear_message(database, nothing_installed):
    shutil.copytree(database, wordnet_files.folder())
    nouns = wordnet_files.folder() / "data.noun"
    nouns.write_bytes(nouns.read_bytes()[:1_000_000])
    with pytest.raises(StorageError, match="Delete that folder"):
        wordnet.senses("Grace")


@pytest.mark.slow
def test_the_senses_are_among_nltks_own_and_include_all_of_the_word_itself(database, tmp_path, monkeypatch):
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Stock(WordNetCorpusReader):
        def map_wn(self, version="wordnet"):  # which would look for NLTK's own download
            return None

    monkeypatch.setattr(nltk.data, "path", [str(database)])
    with warnings.catch_warnings(action="ignore"):
        stock = Stock(str(database), None)
    names = [*catalog.load_names("census-first").table["name"], "Geese", "Miles", "Better", "Zyrian", "A"]
    for name in names:
        expected = [(one.name(), one.definition()) for one in dict.fromkeys(stock.synsets(name.lower()))]
        found = [(sense.synset, sense.definition) for sense in wordnet.senses(name)]
        assert found == [sense for sense in expected if sense in found]
        own = [one.name() for one in stock.synsets(name.lower()) if name.lower() in map(str.lower, one.lemma_names())]
        assert set(own) <= {synset for synset, _ in found}


def test_a_long_list_gives_each_name_the_sense_that_it_has_alone(database):
    names = ["Rose", "Zzyzx", "Rusty", "Jean-Grace", "Ada", "Will", "Bates"]
    alone = [wordnet.ordinary_senses([name])[0] for name in names]
    assert wordnet.ordinary_senses(names * 150) == alone * 150
    assert alone[0].synset == "rose.n.01" and alone[1] is None
