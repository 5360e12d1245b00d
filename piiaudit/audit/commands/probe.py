"""`piiaudit probe`: one name through the templates."""

import os
from typing import Annotated

import typer

from piiaudit.audit.commands import inputs
from piiaudit.commands import common
from piiaudit.commands.common import given
from piiaudit.errors import DownloadError
from piiaudit.presentation.masker_names import plain

_BRACKETS = {"hidden": "[{}]", "masked": "[{}]", "other label": "({})"}


def probe(
    name: str,
    masker: common.Maskers = None,
    templates: inputs.Templates = None,
    template_column: inputs.TemplateColumn = None,
    threshold: inputs.Threshold = None,
    rule: inputs.Rule = None,
    yes: common.Yes = False,
    senses: Annotated[bool, typer.Option(help="Show the name's WordNet senses.")] = True,
) -> None:
    """Show what each masker does with one name in every template. [Brackets] mark what it hides."""
    import pandas as pd

    from piiaudit.audit.results import probe as probing
    from piiaudit.audit.results.sentences import sentences
    from piiaudit.audit.setup import Settings
    from piiaudit.audit.views.names import name_headline, sense_table
    from piiaudit.audit.views.template_notes import english_senses
    from piiaudit.corpus import catalog, wordnet
    from piiaudit.inputs.texts import TextChoices
    from piiaudit.maskers.spec import DEFAULT_MASKER
    from piiaudit.records import checked

    specs = masker or [DEFAULT_MASKER]
    if len(specs) == 1:
        os.environ["PIIAUDIT_WORKER"] = "1"  # this process serves one masker, so it may skip unneeded imports
    settings = checked(Settings, given(threshold=threshold, rule=rule), "The options")
    choices = TextChoices(text_column=template_column)
    with common.progress_bar() as progress:
        found = catalog.load_templates(templates or catalog.DEFAULT_TEMPLATES, progress, choices)
    common.warn(found.notes)
    plan = probing.probe_plan(name, found, specs, settings)
    inputs.confirm_sending(plan, yes)
    with common.progress_bar() as progress:
        audit = probing.probe(plan, progress)
    for position, record in enumerate(audit.maskers):
        results = sentences(audit, position, audit.outcomes(position), 0, settings)
        rows = [
            (one.template, one.outcome, "".join(_BRACKETS.get(m, "{}").format(t) for t, m in one.pieces), one.detail)
            for one in results
        ]
        last = "Labels on the name" + ", or why it is unscored" * any(one.missed is None for one in results)
        table = pd.DataFrame(rows, columns=["Template", "Outcome", "Sentence", last])
        common.print_table(table, name_headline(plan.form_texts[0], plain(record.title), results))
    if senses:
        try:
            with common.progress_bar() as progress:
                meanings = wordnet.senses(plan.form_texts[0], progress)
        except DownloadError as error:
            common.warn([str(error)])
            return
        if meanings:
            common.print_table(sense_table(meanings), "WordNet senses")
        else:
            common.console.print("WordNet has no sense for this name.")
        common.warn(list(filter(None, [english_senses(found)])))
