"""This module is `piiaudit probe`, which runs one name through the templates."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from piiaudit.audit.commands import inputs
from piiaudit.commands import common, reading_options
from piiaudit.commands.common import drop_unset
from piiaudit.errors import DownloadError

if TYPE_CHECKING:
    import pandas as pd

    from piiaudit.audit.results.sentences import ScoredSentence
    from piiaudit.corpus.model import TemplateSet


@reading_options.reads(template_reading=reading_options.TEMPLATES)
def probe(
    name: str,
    text: Annotated[
        str | None, typer.Option(metavar="SENTENCE", help="A sentence of your own, with the name or {name} in it.")
    ] = None,
    masker: common.Maskers = None,
    templates: inputs.Templates = None,
    threshold: inputs.Threshold = None,
    rule: inputs.Rule = None,
    yes: common.Yes = False,
    senses: Annotated[bool, typer.Option(help="Show the name's WordNet senses.")] = True,
    *,
    template_reading: reading_options.Given,
) -> None:
    """Show what each masker does with one name, in every template or in your own sentence.

    [Brackets] mark what is hidden. A long text is shown by the passages round the name.
    """
    from piiaudit.audit.results import probe as probing
    from piiaudit.audit.results.sentences import sentences_of_name
    from piiaudit.audit.setup import Settings
    from piiaudit.audit.views.names import headline_of_maskers, name_headline
    from piiaudit.inputs.options import ReadingOptions
    from piiaudit.maskers.spec import DEFAULT_MASKER
    from piiaudit.records import validate_input

    specs = masker or [DEFAULT_MASKER]
    if len(specs) == 1:
        os.environ["PIIAUDIT_WORKER"] = "1"  # this process serves one masker, so it may skip unneeded imports
    settings = validate_input(Settings, drop_unset(threshold=threshold, rule=rule), "The options")
    choices = validate_input(ReadingOptions, template_reading, "The options")
    with common.progress_bar() as progress:
        plan = probing.plan_of_options(name, text, templates, specs, settings, choices, progress)
    common.warn(plan.templates.notes)
    inputs.confirm_sending(plan, yes)
    with common.progress_bar() as progress:
        audit = probing.probe(plan, progress)

    written = plan.form_texts[0]
    by_masker = {
        title: sentences_of_name(audit, position, audit.outcomes(position), name=0, settings=settings)
        for position, title in enumerate(audit.masker_names)
    }
    for title, scored in by_masker.items():
        common.print_table(_sentence_table(scored), name_headline(written, title, scored))
    if senses:
        _print_senses(written, plan.templates)
    if len(by_masker) > 1:
        common.console.print(headline_of_maskers(written, by_masker), style="bold", soft_wrap=True)


def _sentence_table(sentences: Sequence["ScoredSentence"]) -> "pd.DataFrame":
    import pandas as pd

    from piiaudit.audit.views.names import bracketed, outcome_in_words

    rows = [
        (each.template, outcome_in_words(each), bracketed(each), "" if each.missed is None else each.detail)
        for each in sentences
    ]
    return pd.DataFrame(
        rows, columns=["Template", "The name was", "Sentence, with [hidden text]", "Labels on the name"]
    )


def _print_senses(name: str, templates: "TemplateSet") -> None:
    from piiaudit.audit.views.names import sense_table
    from piiaudit.audit.views.template_notes import english_only_note
    from piiaudit.corpus import wordnet

    try:
        with common.progress_bar() as progress:
            senses = wordnet.senses(name, progress)
    except DownloadError as error:
        common.warn([str(error)])
        return
    if senses:
        common.print_table(sense_table(senses), "WordNet senses")
    else:
        common.console.print("WordNet has no sense for this name.")
    if warning := english_only_note(templates):
        common.warn([warning])
