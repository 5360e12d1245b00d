"""The library's functions that run, fix and open an audit."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from piiaudit.api.results import Policy, Results
from piiaudit.api.running import as_list, carry_out, check_sending, limits_of, settings_of, work_on
from piiaudit.audit import creation, setup
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.setup import Rule, Scope, Setup
from piiaudit.corpus.catalog import DEFAULT_TEMPLATES
from piiaudit.corpus.model import Unit
from piiaudit.engine import stored
from piiaudit.errors import InputError
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.records import validate_input


def run_audit(
    names: str | os.PathLike[str] = "census-first",
    templates: str | os.PathLike[str] = DEFAULT_TEMPLATES,
    maskers: str | Sequence[str] = DEFAULT_MASKER,
    *,
    by: str | Sequence[str] | None = None,
    threshold: float = 0.0,
    rule: Rule = "person",
    policy: Policy | None = None,
    unit: Unit = "name",
    per_group: int | None = None,
    per_name: int | None = None,
    scope: Scope | None = None,
    closed_list: bool = False,
    seed: int = 0,
    use_cache: bool = True,
    reuse: bool = False,
    columns: Mapping[str, Any] | None = None,
    template_reading: Mapping[str, Any] | None = None,
    send_unreviewed: bool = False,
) -> Results:
    """Put names into templates, run maskers on the sentences, and measure whose names they miss.

    The audit is saved, so it also appears in the app. Nobody is asked first: a remote masker sends its texts, and
    charges, at once.

    Args:
        names: The id of a built-in set of names, or the path of a file. `piiaudit names` lists the built-in sets.
        templates: The id of a built-in set of templates, or the path of a file of them.
        maskers: A masker's spec, such as "hf:dslim/bert-base-NER", or several to compare. `piiaudit maskers` lists the
            kinds.
        by: The groupings that the results and the verdict cover, such as "race" or "race+gender". By default each
            attribute of the names is one, except for columns that identify people.
        threshold: Detections with a lower score are ignored. Scores lie between 0 and 1.
        rule: Which detections hide a name: those with a "person" label, or those with "any" label.
        policy: The limits that a masker must keep to pass. The default is `Policy()`.
        unit: Whether each "name" counts once, or each "person".
        per_group: The most names or people to draw from each group. By default that is the set's own number, or for
            people as many as the policy needs.
        per_name: How many of the templates each name is put into. By default it is a few of the set "mixed", and all
            of any other.
        scope: Whether the figures speak for "these" templates, or for "similar" text. The default is "similar" for
            templates that were made from messages, and otherwise "these".
        closed_list: Whether your file of `names` is everybody, so that the verdict need not speak for newcomers.
        seed: Fixes the sampling, the order of the sentences and the tests.
        use_cache: Whether to read and write the cache of maskers' answers.
        reuse: Whether to take a service's or a Python function's earlier answers from the cache. They can change
            unseen, so by default they are asked again.
        columns: How to read a file of names, such as `{"name": "Contact", "sheet": "Staff"}`. Whatever is left out is
            worked out from the file.
        template_reading: How to read a file of templates: its `text_column`, `sheet`, `header_row`, `encoding`
            and `where`.
        send_unreviewed: Whether templates that were made from real messages, and that nobody has reviewed, may be sent
            to a service. They may still hold real people's names.

    Returns:
        The finished audit. A masker that failed on every sentence has no verdict in it.

    Raises:
        Question: If a file can be read in more than one way. Pass the `columns` of one of its `choices` as `columns`,
            or as `template_reading` if it is about the templates.
        AuditError: If an argument or a file cannot be used, or a masker cannot work at all.

    Example:
        >>> import piiaudit
        >>> results = piiaudit.run_audit("census-first", "mixed", "presidio:en_core_web_sm", per_group=20, per_name=2)
        >>> results.verdicts()
        {'presidio:en_core_web_sm': 'fail'}
        >>> results.save("results")
    """
    values = {
        "names": os.fspath(names),
        "templates": os.fspath(templates),
        "maskers": as_list(maskers),
        "columns": columns,
        "template_reading": template_reading,
        "selection": {"unit": unit, "per_group": per_group, "seed": seed},
        "per_name": per_name,
        "settings": settings_of(by, policy, threshold=threshold, rule=rule, scope=scope, closed_list=closed_list),
    }
    plan = creation.load_plan(validate_input(Setup, values, "run_audit"))
    check_sending(plan, send_unreviewed)
    run = creation.create_audit(plan, use_cache=use_cache)
    del plan  # a large audit reads it back from the store
    run.put(stored.RUN_OPTIONS, stored.RunOptions(reuse=reuse))
    return Results(AuditResults(carry_out(run)))


def fix_audit(
    folder: str | os.PathLike[str],
    maskers: str | Sequence[str] = (),
    *,
    train: bool = False,
    base: str | None = None,
    real_text: str | os.PathLike[str] | None = None,
    policy: Policy | None = None,
    deny_list: str | os.PathLike[str] | None = None,
    names: str | os.PathLike[str] | None = None,
    templates: str | os.PathLike[str] | None = None,
    closed_list: bool | None = None,
    use_cache: bool = True,
    send_unreviewed: bool = False,
    send_messages: bool = False,
    columns: Mapping[str, Any] | None = None,
    template_reading: Mapping[str, Any] | None = None,
    deny_list_reading: Mapping[str, Any] | None = None,
) -> Results:
    """Search an audit for a recipe that is likely to pass, and validate the best one on names that were held out.

    A recipe joins up to three maskers, and says what to hide of each. This does what `piiaudit fix` does, but nobody is
    asked first: a remote masker sends its texts, and charges, at once. Each call is recorded as an attempt, and gets
    names that no earlier one had. For real messages, it needs their saved audit, and validates on messages that were
    held back.

    Args:
        folder: The results of a finished audit, as `Results.save` or `piiaudit run` wrote them. The maskers that its
            setup.toml names are run, so read one from a stranger first.
        maskers: The specs of further maskers that a recipe may use. They are first run on the audit's sentences.
        train: Whether to train a small model on the audit's kind of text, as one more masker that a recipe may use. It
            needs the `transformers` extra, and takes five to ten minutes without a GPU.
        base: The name or folder of the Hugging Face encoder that training starts from. By default it is a small one
            that suits the audit's languages.
        real_text: The path of real text in which the names are marked, to test the trained model on. By default a model
            for English is tested on public text.
        policy: The limits that the recipe must keep. By default they are the audit's.
        deny_list: The path of a file of names, such as your customers', that a recipe may always hide.
        names: A built-in set or a file from which to draw the validation's names. By default they are unused names from
            the audit's own source, or names of the audit that are held back from the search.
        templates: A built-in set or a file of other templates for the validation.
        closed_list: Whether your list of people is everybody. The validation is then a sample of it, and a deny list
            counts in full. By default it is as in the audit.
        use_cache: Whether to read and write the cache of maskers' answers.
        send_unreviewed: Whether templates that were made from real messages, and that nobody has reviewed, may be sent
            to a service.
        send_messages: Whether real messages may be sent to a service.
        columns: How to read the file of `names`, as for `run_audit`.
        template_reading: How to read the file of `templates`, as for `run_audit`.
        deny_list_reading: How to read the `deny_list`, with the same keys as `columns`.

    Returns:
        The recipe's own audit, which may still fail. Its `save` also writes recipe.toml and handover.zip.

    Raises:
        InputError: If no recipe keeps to the policy by estimate, or the best one cannot be run. It is an `AuditError`,
            and its message describes that recipe.
        AuditError: If too few unused names are left, an argument or a file cannot be used, or a masker cannot work.

    Example:
        >>> import piiaudit
        >>> fixed = piiaudit.fix_audit("results", "hf:dslim/bert-base-NER", policy=piiaudit.Policy(max_gap=0.1))
        >>> fixed.save("fixed")
    """
    # These load the library for charts, which `run_audit` should not wait for.
    from piiaudit.fix import training_steps
    from piiaudit.fix.session import FixSession, SearchInputs
    from piiaudit.fix.views import wording

    audit = Audit.open(Path(folder))
    settings = audit.settings.model_dump()
    if policy:
        settings["policy"] = limits_of(policy)
    if closed_list is not None:
        settings["closed_list"] = closed_list
    consent = (send_messages, "send_messages") if audit.plan.as_written else (send_unreviewed, "send_unreviewed")
    results = AuditResults(audit, validate_input(setup.Settings, settings, "fix_audit"))
    session = FixSession.of_results(Path(folder), results, use_cache=use_cache)
    inputs = SearchInputs.from_paths(
        deny_list,
        names,
        templates,
        deny_list_reading=deny_list_reading,
        columns=columns,
        template_reading=template_reading,
    )
    options = training_steps.training_options(train, base, Path(real_text) if real_text else None)
    if session.has_only_redacted_output and not (maskers or train or session.unsearched_specs()):
        raise InputError(" ".join(wording.redacted_output_sentences(session.results.maskers[0])))
    holdout = session.make_holdout(inputs, for_training=train)
    before = session.masker_to_compare_with()
    training = training_steps.plan_training(session, holdout, options, before) if options else None

    further_plan = session.plan_further_maskers([*session.unsearched_specs(), *as_list(maskers)])
    if further_plan is not None:
        check_sending(further_plan, *consent)
        session = session.including(carry_out(session.save_further_maskers(further_plan)))
    if training:
        training_run = training_steps.save_training(session, training)
        work_on(training_run)
        session = session.with_model(training_steps.trained_masker(training_run, session.audit))

    search = session.search(holdout, inputs)
    best = search.best[0]
    reason_to_stop = wording.headline(search) if best.outlook == "over a limit" else session.validation_obstacle(best)
    if reason_to_stop:
        raise InputError(f"{reason_to_stop} The recipe: {wording.recipe_sentence(search, best.recipe)}")

    planned = session.plan_validation(search, best)
    check_sending(planned.plan, *consent)
    return Results(AuditResults(carry_out(session.save_validation(planned, before))))


def open_audit(path: str | os.PathLike[str]) -> Results:
    """Open the results of an earlier audit, without running any masker.

    Args:
        path: A results folder, or the audit.piiaudit file from one.

    Returns:
        The audit, under the settings that it was saved with.

    Raises:
        AuditError: If there is no audit there, or it is damaged or from a newer version, or the last run into the
            folder did not finish.

    Example:
        >>> import piiaudit
        >>> results = piiaudit.open_audit("results/audit.piiaudit")
        >>> overall_miss_rate = results.rates()["fnr"].item()
    """
    return Results(AuditResults(Audit.open(Path(path))))
