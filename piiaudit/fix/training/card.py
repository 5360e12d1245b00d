"""Writes the model card, which tells the engineers what a trained model is, and what it may not be trusted with."""

from piiaudit.audit.views.trained_model import MAY_REMEMBER, real_text_sentence
from piiaudit.downloads import public_files
from piiaudit.fix.training import real_text
from piiaudit.fix.training.model import TrainedModel
from piiaudit.maskers.local_paths import file_name
from piiaudit.presentation import markdown
from piiaudit.version import __version__

FILE_NAME = "README.md"


def model_card(model: TrainedModel) -> str:
    """Return the card as Markdown, with the front matter that Hugging Face's tools read."""
    plan = model.plan
    languages = ", ".join(f'"{code}"' for code in plan.languages)
    paragraphs = [
        f"---\nlanguage: [{languages}]\npipeline_tag: token-classification\n---",
        "# A model that finds people's names",
        f"piiaudit {__version__} fine-tuned {markdown.escape(file_name(plan.base))} (version "
        f"{model.learned.base_version}) for {plan.steps:,} steps, with the seed {plan.seed}. That model's licence "
        "applies to this one too.",
        "It is an ordinary Hugging Face token classifier with the one label PERSON. It reads a long text in "
        "overlapping windows if the pipeline is given a `stride`, as in the handed-over module. It marks a word as "
        "soon as a name is a fair possibility, so its scores are not probabilities.",
        "## What it learned from",
        "\n".join(f"- {source}" for source in model.learned.sources),
        "Every marked name in those texts was replaced by a made-up person. Their names came from the US Census, from "
        "Faker's lists by country, from names that are also ordinary words"
        + (", and from the audit's own list" if plan.names else "")
        + ". No word of those names, and none of those texts, is in the audit that validates a recipe with this model.",
        "## On real text",
        *_real_text_paragraphs(model),
        "## Limits",
        "The verdict is for the whole recipe, on text like the audit's. On other text, and in other languages, the "
        "model has to be audited again. It finds names only, and no other personal data.",
    ]
    if plan.from_messages:
        paragraphs.append(f"**{MAY_REMEMBER}**")
    return "\n\n".join(paragraphs) + "\n"


def _real_text_paragraphs(model: TrainedModel) -> list[str]:
    result = model.on_real_text(0, widens=True, max_over_masking=1)
    paragraphs = [markdown.escape(real_text_sentence(result))]
    if result:
        paragraphs.append("That is for all that it reports, widened to whole words. A recipe may set a threshold.")
    if result and result.text == real_text.PUBLIC_TITLE:
        paragraphs.append(f"The labels are by: {public_files.FILES[real_text.PUBLIC_FILE].citation}")
    return paragraphs
