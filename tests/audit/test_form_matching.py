"""In a list with single and full names, each goes where a name of its form stood."""

from dataclasses import replace

import pandas as pd

from piiaudit.audit.cases import assign_templates
from piiaudit.audit.form_matching import match_forms
from piiaudit.corpus.model import NameSet, Origin, TemplateSet
from piiaudit.corpus.template_syntax import parse_template
from tests.building import made_up

LINES = [f"{{{{Name|{part}}}}} {number}" for part in ("full", "first") for number in range(20)]
TEMPLATES = TemplateSet("", tuple(replace(parse_template(line), origin=Origin(("list",), True)) for line in LINES))


def test_single_names_leave_full_slots_and_every_group_keeps_its_templates():
    written = [name if row % 4 == 0 else f"{name} Okafor" for row, name in enumerate(made_up("A", 80))]
    # Group C has no full name to swap with.
    table = pd.DataFrame({"name": written + made_up("C", 10), "team": ["A"] * 40 + ["B"] * 40 + ["C"] * 10})
    names = NameSet("", table, ("team",))
    before = assign_templates(names, len(LINES), 4, 0)
    after = match_forms(before, names, TEMPLATES, 0)

    def misplaced(assignment):
        is_single = ~assignment["name"].map(table["name"]).str.contains(" ")
        return set(assignment["name"][is_single & (assignment["template"] < 20)].map(table["team"]))

    def meetings(assignment):
        return pd.crosstab(assignment["name"].map(table["team"]), assignment["template"])

    assert misplaced(before) == {"A", "B", "C"}
    assert misplaced(after) == {"C"}
    assert meetings(after).equals(meetings(before))
    assert set(after.groupby("name")["template"].nunique()) == {4}
