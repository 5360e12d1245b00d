"""The page “About the data” shows where the names come from, whom they leave out, and what they cannot tell."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from piiaudit.audit.views.sampling_charts import coverage_bars
from piiaudit.corpus import catalog, counts
from piiaudit.corpus.model import Selection
from piiaudit.downloads import public_files
from piiaudit.presentation.palette import group_label
from piiaudit.presentation.wording import percent
from piiaudit.ui import navigation, widgets

NOT_COVERED = """
- **People whose names several groups share.** A name that reaches no threshold is left out of the sets by race.
- **The commonest and the rarest names.** The default set keeps names that are equally common in every group, mostly
  with 1,000 to 10,000 people each. Its miss rates compare groups fairly. They are not the share of your customers
  who are missed.
- **Indigenous and multiracial people.** Almost no first name is associated with either. Indigenous-associated
  surnames are in the Census surname set, but are much rarer than the other groups' surnames.
- **Middle Eastern and North African people.** The US tables count them as White. Asian or Pacific Islander puts
  very different communities together, and so do Black and Hispanic.
- **Transgender and non-binary people.** The sources record two sexes. "Given to both sexes" describes a name;
  it is nobody's gender.
- **Accents, punctuation and other scripts.** The Census turns Muñoz into Munoz and O'Brien into Obrien. The sets by
  country keep accents, but all built-in names are in Latin letters.
- **Most of the world.** The race groups are those of the United States. The lists by country are short, and cover
  little of Africa.

If these people are among your customers, upload a list of names that includes them.
"""

NO_PROXY = """
A name is *associated with* a race group when at least 75% of the people who have it are in that group, and
with a gender when more than 90% are. So up to a quarter of the people with a name belong to other groups, and half
of the Census's first names belong to no group at all.

An audit shows that a masker treats **these names** differently, and so serves the people who bear them unequally.
It says nothing about any one person. piiaudit never guesses anyone's race or gender, and its tables must not be
used to.
"""

OTHER_DATA = """
**Passages, PII-type sentences and example files.** Model-written for piiaudit, and not taken from any real document
or study. Licence: MIT.

**Published rates.** From Mansfield, Paullada and Howell (2022), "Behind the Mask: Demographic bias in name detection
for PII masking". They describe the services as they were then.

**Other meanings of a name.** WordNet 3.0, by Princeton University, under the WordNet licence. Downloaded on first use.
"""


@st.cache_data(show_spinner=False)
def first_name_coverage() -> pd.DataFrame:
    """Work out how many of each group's people have a first name that is associated with it."""
    return counts.coverage(catalog.load_pool(catalog.DEFAULT_NAMES), Selection())


def show_sets(entries: Mapping[str, catalog.CatalogEntry]) -> None:
    """Describe each built-in set, with its source."""
    for entry in entries.values():
        availability = "Downloaded on first use." if entry.download else "Built in."
        st.markdown(
            f"**{widgets.escape(entry.title)}.** {widgets.escape(entry.description)}  \n"
            f":small[{widgets.escape(entry.source)} {availability}]"
        )


st.title("About the data")
coverage = first_name_coverage()
own_group_share = coverage.set_index("group")["own"]
widgets.finding(
    "A name does not tell you a person's race or gender: in the US Census list of first names, only "
    f"{percent(own_group_share['Black'])} of Black people have a Black-associated one."
)
widgets.chart(coverage_bars(coverage))
st.caption("2020 US Census, among people whose first name is common enough to be listed. Threshold: 75%.")
st.markdown(NO_PROXY)

with st.expander("Who is not covered", expanded=True):
    st.markdown(NOT_COVERED)

with st.expander("Name sets: sources and licences"):
    show_sets(catalog.NAME_SETS)

with st.expander("Sentences and other data: sources and licences"):
    show_sets(catalog.TEMPLATE_SETS)
    st.markdown(OTHER_DATA)

with st.expander("Files that are downloaded on first use"):
    st.markdown("Each file is fetched once and checked against its checksum. None of your own data is sent.")
    files = [
        (file.key, "Yes" if public_files.find(file.key) else "No", file.credit, file.licence, file.url)
        for file in public_files.FILES.values()
    ]
    widgets.table(pd.DataFrame(files, columns=["File", "On this computer", "Credit", "Licence", "Address"]), "files")

with st.expander("The figures behind the chart"):
    titles = {"group": "People", "own": "Own group", "none": "No group", "another": "Another group"}
    shown = coverage.set_index("group").map(percent).rename(index=group_label).reset_index()
    widgets.table(shown.rename(columns=titles), "first names by association")
navigation.next_step("set_up", "Set up an audit")
