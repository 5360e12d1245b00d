"""Finding spaCy pipelines, and downloading them from a conda channel on loopback."""

import hashlib
import importlib.util
import io
import json
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pyarrow
import pytest

from piiaudit import paths
from piiaudit.downloads import spacy_pipelines
from piiaudit.errors import DownloadError, InputError, MaskerError
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.progress import silent
from tests.loopback import listening

NAME = "en_core_web_md"
FILES = {"meta.json": b'{"version": "3.8.0"}', "config.cfg": b"[nlp]"}


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """Yields the package's file, and the list of the requests for it."""
    folder = tmp_path / "channel" / "noarch"
    folder.mkdir(parents=True)
    archive = folder / f"spacy-model-{NAME}-3.8.0-0.conda"
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as tar:
        for name, data in FILES.items():
            entry = tarfile.TarInfo(f"site-packages/{NAME}/{NAME}-3.8.0/{name}")
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
    with zipfile.ZipFile(archive, "w") as package:
        package.writestr(f"pkg-{archive.stem}.tar.zst", pyarrow.compress(content.getvalue(), "zstd", asbytes=True))
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    record = {"name": f"spacy-model-{NAME}", "version": "3.8.0", "build": "0", "build_number": 0, "depends": []}
    record |= {"subdir": "noarch", "sha256": checksum, "size": archive.stat().st_size}
    (folder / "repodata.json").write_text(json.dumps({"packages": {}, "packages.conda": {archive.name: record}}))
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            if self.path.endswith(archive.name):
                requests.append(self.path)

    with listening(partial(Handler, directory=folder.parent)) as server:
        monkeypatch.setenv("PIIAUDIT_CONDA_CHANNEL", server.url)
        monkeypatch.setenv("PIIAUDIT_MODELS", str(tmp_path / "models"))
        monkeypatch.setitem(spacy_pipelines.CHECKSUMS, NAME, checksum)
        yield archive, requests


def leftovers():
    return [path.name for path in paths.models().iterdir() if path.is_dir() and NAME in path.name]


def test_callers_at_once_share_one_download(channel):
    messages = []
    with ThreadPoolExecutor(3) as pool:
        folders = set(
            pool.map(lambda _: spacy_pipelines.download(NAME, lambda text, _: messages.append(text)), range(3))
        )
    assert [{file.name: file.read_bytes() for file in folder.iterdir()} for folder in folders] == [FILES]
    assert len(channel[1]) == 1
    assert f"Downloading {NAME}" in messages
    assert leftovers() == [f"{NAME}-3.8.0"]


def test_a_damaged_download_leaves_nothing_and_can_be_tried_again(channel):
    archive, _ = channel
    whole = archive.read_bytes()
    archive.write_bytes(whole[:-20])
    with pytest.raises(DownloadError, match="not the published file"):
        spacy_pipelines.download(NAME, silent)
    assert leftovers() == []
    archive.write_bytes(whole)
    assert (spacy_pipelines.download(NAME, silent) / "meta.json").is_file()


def test_a_pipeline_with_no_pinned_checksum_is_held_to_the_channels(channel, monkeypatch):
    archive, _ = channel
    monkeypatch.delitem(spacy_pipelines.CHECKSUMS, NAME)
    whole = archive.read_bytes()
    archive.write_bytes(whole[:-20])
    with pytest.raises(DownloadError, match="not the published file"):
        pipelines.find(NAME, silent)
    archive.write_bytes(whole)
    assert (pipelines.find(NAME, silent).folder / "meta.json").is_file()
    with pytest.raises(DownloadError, match=r"no version 3\.8\.0 of that pipeline"):
        pipelines.find("fr_core_news_sm", silent)


def test_a_failed_download_says_what_to_do(channel):
    channel[0].unlink()
    with pytest.raises(DownloadError, match=f"python -m spacy download {NAME}"):
        spacy_pipelines.download(NAME, silent)
    assert leftovers() == []


def test_an_installed_pipeline_comes_first(channel, tmp_path, monkeypatch):
    folder = tmp_path / "site" / NAME / f"{NAME}-3.8.0"
    folder.mkdir(parents=True)
    (folder.parent / "__init__.py").touch()
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert pipelines.find(NAME, silent).folder == folder
    assert channel[1] == []


def test_a_folder_is_known_by_its_content(tmp_path):
    import spacy

    def save(name):
        nlp = spacy.blank("en")
        nlp.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": name}])
        nlp.to_disk(tmp_path / "mine")
        masker = build_masker(f"spacy:{tmp_path / 'mine'}")
        return masker.prepare(silent).key, masker.detect(["Ann and Bob"])

    (ann_key, ann), (bob_key, bob) = save("Ann"), save("Bob")
    assert (ann, bob) == ([[(0, 3, "PERSON", 1.0)]], [[(8, 11, "PERSON", 1.0)]])
    assert ann_key != bob_key


def test_a_folder_is_pinned_unless_it_runs_other_code(tmp_path):
    config = (pipelines.find("en_core_web_sm", silent).folder / "config.cfg").read_text(encoding="utf-8")

    def pinned(old="", new=""):
        assert old in config
        (tmp_path / "config.cfg").write_text(config.replace(old, new), encoding="utf-8")
        return [build_masker(f"{kind}:{tmp_path}").traits.pinned for kind in ("spacy", "presidio")]

    assert pinned() == [True, True]
    assert pinned('factory = "ner"', 'factory = "llm"') == [False, False]
    assert pinned("spacy.Tokenizer.v1", "our_tokenizer") == [False, False]


def test_a_pipeline_with_no_name_label_is_refused(tmp_path):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "CLIENT", "pattern": "Ann"}])
    nlp.to_disk(tmp_path / "mine")
    assert build_masker(f"spacy:{tmp_path / 'mine'}?labels=CLIENT").prepare(silent).model == "mine"
    for kind in ("spacy", "presidio"):
        with pytest.raises(InputError, match="labels"):
            build_masker(f"{kind}:{tmp_path / 'mine'}").prepare(silent)


@pytest.mark.parametrize("target", ["no_such_pipeline", "json", "no/such/folder"])
def test_unknown_pipelines(target):
    with pytest.raises(InputError, match="en_core_web_sm"):
        build_masker(f"spacy:{target}").prepare(silent)


@pytest.mark.parametrize("spec", ["presidio:en_core_web_trf", "hf:dslim/bert-base-NER"])
def test_a_missing_extra_gives_the_install_command(spec, monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(pipelines, "transformer_can_be_installed", lambda: True)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "torch" else find_spec(name))
    with pytest.raises(MaskerError, match=r'pip install "\.\[transformers\]"'):
        build_masker(spec).prepare(silent)


def test_a_python_without_the_transformers_plug_in_is_named_as_the_cause(monkeypatch):
    monkeypatch.setattr(pipelines, "transformer_can_be_installed", lambda: False)
    monkeypatch.setattr(pipelines, "package_folder", lambda name: None)
    with pytest.raises(MaskerError, match=r"Use Python 3\.13"):
        build_masker("presidio:en_core_web_trf").prepare(silent)
