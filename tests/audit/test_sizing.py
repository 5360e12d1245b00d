"""What is promised before a run, against the verdicts of real audits."""

import numpy as np
import pytest

from piiaudit.audit import sizing
from piiaudit.audit.design import AuditDesign
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.setup import PolicyLimits, Settings
from piiaudit.audit.views import forecast
from piiaudit.corpus import catalog
from piiaudit.corpus.model import Selection
from tests import toy_maskers
from tests.building import audit_of, name_table


def perfect(texts):
    return [[(*match.span(), "PERSON", 1.0) for match in toy_maskers.NAME.finditer(text)] for text in texts]


def templates(count):
    return [f"note {number}: call {{name}} today" for number in range(count)]


def decision(audit, **changes):
    return AuditResults(audit, audit.settings.model_copy(update=changes)).maskers[0].verdict().decision


@pytest.mark.parametrize("sizes", [(60,) * 4, (80,) * 4, (500, 40), (500, 90), (200, 200, 5), (10, 10), (30,), (45,)])
@pytest.mark.parametrize(("scope", "count"), [("these", 2), ("similar", 5), ("similar", 60)])
def test_the_warning_comes_exactly_when_a_perfect_masker_does_not_pass(sizes, scope, count):
    table = name_table(**dict(zip("ABCD", sizes, strict=False)))
    audit = audit_of(table, perfect, templates=templates(count), settings=Settings(scope=scope))
    assert (forecast.cannot_pass_warning(audit.plan) is None) == (decision(audit) == "pass")


def test_sixty_names_a_group_cannot_pass_and_what_is_offered_does():
    audit = audit_of(name_table(A=60, B=60, C=60, D=60), perfect)
    design = forecast.design_of(audit.plan)
    need, loosened = design.size_for_perfect_masker(), design.limits_out_of_reach()
    assert 60 < need.names <= 80 and need.templates is None
    assert f"at least {need.names} names in each group, or else a gap limit of" in forecast.cannot_pass_warning(
        audit.plan
    )
    assert decision(audit_of(name_table(**dict.fromkeys("ABCD", need.names)), perfect)) == "pass"
    assert decision(audit, policy=PolicyLimits(**{limit: value / 100 for limit, value in loosened.items()})) == "pass"


def test_with_too_few_templates_for_similar_text_it_asks_for_templates():
    table, settings = name_table(A=300, B=300), Settings(scope="similar")
    need = forecast.design_of(audit_of(table, perfect, settings=settings).plan).size_for_perfect_masker()
    assert need.names is None
    assert decision(audit_of(table, perfect, templates=templates(need.templates), settings=settings)) == "pass"


def test_no_size_proves_a_limit_of_zero():
    plan = audit_of(name_table(A=20, B=20), perfect, settings=Settings(policy=PolicyLimits(max_gap=0))).plan
    assert "a gap limit of" in forecast.cannot_pass_warning(plan) and "at least" not in forecast.cannot_pass_warning(
        plan
    )


def missing(share, seed):
    """Each name is always missed or never, which varies most."""

    def masker(texts):
        rng, missed = np.random.default_rng(seed), {}
        names = (toy_maskers.NAME.search(text)[0] for text in texts)
        return [
            [] if missed.setdefault(n, rng.random() < share) else s for n, s in zip(names, perfect(texts), strict=True)
        ]

    return masker


def test_the_size_that_the_policy_needs_passes_a_masker_at_half_the_ceiling():
    size = sizing.per_group_needed({"team": 3}, Settings())
    table = name_table(A=size, B=size, C=size)
    passed = [decision(audit_of(table, missing(0.05, seed), per_name=1)) == "pass" for seed in range(20)]
    assert sum(passed) >= 16 and size < 1500


def test_the_expected_margin_is_about_the_real_one():
    audit = audit_of(name_table(A=400), missing(0.5, 0), per_name=1)
    row = AuditResults(audit).maskers[0].rates("team").table.iloc[0]
    assert forecast.design_of(audit.plan).margin(0.5, 400) == pytest.approx((row.high - row.low) / 2, rel=0.03)


def test_the_apps_default_audit_can_be_passed_by_race_and_by_gender():
    selection = sizing.automatic_selection(catalog.load_pool("census-first"), Selection(), Settings())
    names = catalog.load_names("census-first", selection)
    fresh = catalog.load_names("census-first", selection.model_copy(update={"exclude": tuple(names.table["name"])}))
    assert fresh.table["race"].value_counts().min() >= 400
    per_name = sizing.per_name_needed(names, catalog.load_templates("chat"), Settings())
    assert per_name == 4 and AuditDesign.of(names, 40, per_name, Settings()).passes(0.015)
