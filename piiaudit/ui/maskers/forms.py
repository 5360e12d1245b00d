"""The settings of each kind of masker. A form gives a spec, or None while something is missing."""

import os
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.maskers import azure_language, recorded
from piiaudit.maskers import comprehend as aws
from piiaudit.maskers import google_dlp as dlp
from piiaudit.maskers.hugging_face import AGGREGATIONS
from piiaudit.maskers.offsets import UNITS
from piiaudit.maskers.spec import Spec
from piiaudit.reading.tables import TABLE_TYPES
from piiaudit.ui import state

SIZES = {
    "en_core_web_sm": "small model",
    "en_core_web_md": "medium model",
    "en_core_web_lg": "large model",
    "en_core_web_trf": "transformer",
}
VERSION_HELP = (
    "A service keeps its address when it gets a new release. Change this label then, so that answers remembered "
    "from the old release are not used."
)
OFFSETS_HELP = "How the masker counts places in a text. It matters once a text has accents or emoji."
_LABELS_HELP = "What the masker calls a person's name, with commas between. Leave it empty for the usual ones."


def text(where: Any, label: str, key: str, default: str = "", **more: Any) -> str:
    return str(state.kept(where.text_input, label, key=key, default=default, **more)).strip()


def presidio(model: str, key: str) -> Spec:
    st.caption(f"Microsoft Presidio as it comes, with the model {model}. It runs on this machine.")
    return _spec("presidio", model, **_entities(key), **_fast(model, key))


def own_presidio(key: str) -> Spec | None:
    path = state.kept_upload("Presidio's YAML configuration", f"{key}.file", ["yaml", "yml"])
    entities = _entities(key)
    return _spec("presidio", config=str(path), **entities) if path else None


def spacy(key: str) -> Spec | None:
    left, right = st.columns(2)
    model = text(left, "Pipeline's name or folder", f"{key}.model", "en_core_web_sm")
    labels = text(right, "Labels that mark a name", f"{key}.labels", help=_LABELS_HELP)
    return _spec("spacy", model, labels=labels, **_fast(model, key)) if model else None


def hugging_face(key: str) -> Spec | None:
    left, middle, right = st.columns(3)
    model = text(left, "Model's name or folder", f"{key}.model", "dslim/bert-base-NER")
    aggregation = state.kept(
        middle.selectbox,
        "Aggregation",
        key=f"{key}.aggregation",
        default=AGGREGATIONS[0],
        options=AGGREGATIONS,
        help="How pieces of words become names. It changes the results, so choose what your product uses.",
    )
    labels = text(right, "Labels that mark a name", f"{key}.labels", help=_LABELS_HELP)
    st.caption("The model is downloaded once and runs on this machine. Code that comes with a model is never run.")
    own = "" if aggregation == AGGREGATIONS[0] else aggregation
    return _spec("hf", model, aggregation=own, labels=labels) if model else None


def comprehend(key: str) -> Spec:
    st.caption("Uses this machine's usual AWS credentials. Nothing secret is typed here.")
    left, right = st.columns(2)
    region = text(left, "Region", f"{key}.region", placeholder="From your AWS settings, or such as us-east-1")
    profile = text(right, "Profile", f"{key}.profile", placeholder="The default one")
    return _spec("aws", region=region, profile=profile, **_service(key, aws.PRICE, "100 characters"))


def google_dlp(key: str) -> Spec:
    st.caption("Uses this machine's Google application default credentials. Nothing secret is typed here.")
    left, middle, right = st.columns(3)
    project = text(left, "Project", f"{key}.project", placeholder="From your credentials")
    location = text(middle, "Location", f"{key}.location", placeholder="global")
    likelihood = state.kept(
        right.selectbox,
        "Lowest likelihood that counts",
        key=f"{key}.likelihood",
        default=dlp.LIKELIHOODS[0],
        options=["very_unlikely", "unlikely", "possible", "likely", "very_likely"],
        format_func=lambda level: level.replace("_", " ").capitalize(),
        help="Google's own default is “Possible”. Choose what your product uses.",
    )
    own = "" if likelihood == dlp.LIKELIHOODS[0] else likelihood
    return _spec("gcp", project=project, location=location, likelihood=own, **_service(key, dlp.PRICE, "a GiB"))


def azure(key: str) -> Spec | None:
    st.caption(f"The key is read from the environment variable {azure_language.KEY_VARIABLE}, and is not typed here.")
    settings = _service(key, azure_language.PRICE, "1,000 texts", endpoint="Your Language resource's endpoint")
    return (
        _spec("azure", **settings) if settings["endpoint"] or os.environ.get(azure_language.ENDPOINT_VARIABLE) else None
    )


def listed(line: str, key: str) -> Spec:
    spec = Spec.parse(line)
    st.caption("Set up by whoever runs this server.")
    if spec.kind not in ("aws", "gcp", "azure", "http"):
        return spec
    version = text(st, "Version label", f"{key}.version", spec.options.get("version", ""), help=VERSION_HELP)
    return _spec(spec.kind, spec.target, **spec.options | {"version": version})


def results_file(texts: Callable[[], Sequence[str]], key: str) -> Spec | None:
    st.markdown("**1. Download the sentences**, and have them run through the masker, wherever it is.")
    with st.container(horizontal=True):
        for suffix in ("csv", "jsonl"):
            st.download_button(
                f"Sentences as {suffix.upper()}",
                partial(_exported, texts, suffix),
                f"sentences.{suffix}",
                key=f"{key}.export.{suffix}",
                on_click="ignore",
                icon=":material/download:",
            )
    st.markdown(
        "**2. Upload the results.** They need the column `id`, and either `redacted` (the masked sentence) or "
        '`spans` (such as `[[8, 12, "PERSON", 0.9]]`, and `[]` where nothing was found).'
    )
    path = state.kept_upload("File of results", f"{key}.file", list(TABLE_TYPES))
    left, right = st.columns(2)
    labels = text(left, "Labels that mark a name", f"{key}.labels", help=_LABELS_HELP)
    unit = offset_unit(right, key)
    return _spec("recorded", str(path), labels=labels, offsets="" if unit == "codepoints" else unit) if path else None


def offset_unit(where: Any, key: str) -> str:
    chosen = state.kept(
        where.selectbox,
        "Offsets count",
        key=f"{key}.offsets",
        default="codepoints",
        options=list(UNITS),
        format_func=UNITS.get,
        help=OFFSETS_HELP,
    )
    return str(chosen)


def _spec(kind: str, target: str = "", **options: str) -> Spec:
    """Options left at their defaults stay out, so that the spec is the one a person would type."""
    return Spec(kind, target, {name: value for name, value in options.items() if value})


def _entities(key: str) -> dict[str, str]:
    everything = state.kept(
        st.checkbox,
        "Look for every kind of personal detail",
        key=f"{key}.entities",
        default=False,
        help="Also phone numbers, dates and so on. It is slower, and changes how much other text is hidden.",
    )
    return {"entities": "all" if everything else ""}


def _fast(model: str, key: str) -> dict[str, str]:
    fast = model == "en_core_web_trf" and state.kept(
        st.checkbox,
        "Fast mode",
        key=f"{key}.fast",
        default=False,
        help="Calculates with fewer digits. It is quicker on recent processors, and a few answers differ.",
    )
    return {"fast": "true" if fast else ""}


def _service(key: str, price: float, unit: str, endpoint: str = "") -> dict[str, str]:
    """What all paid services have. `endpoint` is that field's label where it must be filled in."""
    address = text(st, endpoint, f"{key}.endpoint", placeholder="https://…") if endpoint else ""
    columns = st.columns(3 if endpoint else 4)
    version = text(columns[0], "Version label", f"{key}.version", placeholder="Such as 2026-01", help=VERSION_HELP)
    rate = text(columns[1], "Requests a second", f"{key}.rate", placeholder="The usual quota")
    own_price = text(columns[2], f"Dollars for {unit}", f"{key}.price", placeholder=f"{price:g} (list price)")
    if not endpoint:
        address = text(columns[3], "Endpoint", f"{key}.endpoint", placeholder="The usual one")
    return {"endpoint": address, "version": version, "rate": rate, "price": own_price}


def _exported(texts: Callable[[], Sequence[str]], suffix: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"sentences.{suffix}"
        recorded.export_sentences(texts(), path)
        return path.read_bytes()
