import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from piiaudit import limits
from piiaudit.corpus import catalog
from piiaudit.corpus.model import Selection
from piiaudit.corpus.name_files import find_attribute, read_names
from piiaudit.corpus.templates import read_templates
from piiaudit.errors import InputError
from piiaudit.inputs.options import ReadingOptions
from piiaudit.paths import BUILT_IN
from piiaudit.presentation.spreadsheet import csv_text
from tests.building import name_sets

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
AWKWARD = ["Nan", "Will", "NA", "Na", "nan", "None", "Null", "True", "May", "Race", "Sum", "Kaname", "O'Brien"]
AWKWARD += ["María de la Cruz", "Nguyễn", "Kaialiʻi", "李", "<script>", "**x**", ":red[x]", "$a$", "=1+1"]


@pytest.fixture
def read(tmp_path):
    def names(content, selection=Selection(), **columns):  # noqa: B008
        (tmp_path / "names.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_names(tmp_path / "names.csv", ReadingOptions(**columns), selection)

    return names


def rows(names):
    return names.listing().to_numpy().tolist()


def noted(names, text):
    return any(text in note for note in names.notes)


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(AWKWARD),
        "\n".join(["Name", *AWKWARD]),
        "\n".join(["Our customers in May", "", "Child's First Name", *AWKWARD, "", "Total: 22"]),
        "\n".join(["Our list", "", *AWKWARD]),
        ", ".join(AWKWARD),
        "\n".join(f"- {name}" for name in AWKWARD),
        "\n".join(f"{n}. {name}" for n, name in enumerate(AWKWARD, 1)),
        json.dumps(AWKWARD),
        json.dumps({"names": AWKWARD}),
    ],
    ids=range(9),
)
def test_a_plain_list_keeps_every_name(read, content):
    names = read(content)
    assert names.table["name"].tolist() == AWKWARD
    assert names.attributes == ()


@pytest.mark.parametrize("first", ["Nan", "Will", "Race", "White", "Count", "Kaname"])
def test_a_first_line_is_a_name(read, first):
    assert rows(read(f"{first}\nAda\nNo Name\n")) == [[first], ["Ada"], ["No Name"]]
    assert rows(read(f"{first},Black\nAda,White\n")) == [[first, "Black"], ["Ada", "White"]]


@pytest.mark.parametrize(
    "content",
    [
        "name,race\nAda Obi,Black\nWei Li,API",
        "RACE,Full Name\nBlack,Ada Obi\nAPI,Wei Li",
        "id,last_name,first_name,Race\n1,Obi,Ada,Black\n2,Li,Wei,API",
        "Name,Surname,race\nAda,Obi,Black\nWei,Li,API",
        "Name,Surname,race\nAda Obi,Obi,Black\nWei Li,Li,API",
        "Name;Vorname;race\nObi;Ada;Black\nLi;Wei;API",
        "Kunde,race\nAda Obi,Black\nWei Li,API",
        ",CustomerName,race\n0,Ada  Obi,Black\n1,Wei\u00a0Li\u200b,API",
        "Ada Obi\tBlack\nWei Li\tAPI",
        "Black,Ada Obi\nAPI,Wei Li",
        "Black,API\nAda Obi,Wei Li",
        '{"Ada Obi": "Black", "Wei Li": "API"}',
        '{"Ada Obi": {"race": "Black"}, "Wei Li": {"race": "API"}}',
        '{"Black": ["Ada Obi"], "API": ["Wei Li"]}',
    ],
)
def test_layouts_of_a_list_with_groups(read, content):
    names = read(content)
    assert names.attributes == ("race",)
    assert rows(names) == [["Ada Obi", "Black"], ["Wei Li", "API"]]


def test_any_extra_column_is_a_way_to_group(read):
    content = "name,a.b[0],Age,outcome,x+y,Ethnicity\nAda,<script>,30,won,NA,None\nWei,=1+1,40,lost,EU,\n"
    names = read(content, picked=("Age",))
    assert names.attributes == ("a.b[0]", "Age", "outcome group", "x plus y", "Ethnicity")
    assert rows(names) == [["Ada", "<script>", "30", "won", "NA", "None"], ["Wei", "=1+1", "40", "lost", "EU", ""]]
    found = [find_attribute(names.attributes, text) for text in ("age", "race", "outcome", "gender")]
    assert found == ["Age", "Ethnicity", "outcome group", None]


def test_columns_that_identify_people_are_not_groups(read):
    names = read("name,email,team\n" + "".join(f"Ada{n},{n}@example.com,t{n % 3}\n" for n in range(40)))
    assert names.attributes == ("team",)
    assert names.reading.having("ignored") == ["email"]


def test_chosen_columns_override_the_guess(read):
    content = "Report\na,b,c,d\nADAM,OBI,x,5\nWEIMIN,LI,y,7\n"
    names = read(content, header_row=2, name="B", groups=("c",), count="d", capitalise=False)
    assert rows(names) == [["OBI", "x", 5], ["LI", "y", 7]]
    assert rows(read(content, name="a", last_name="b", groups=())) == [["Adam Obi"], ["Weimin Li"]]
    assert read(content, name="a", groups=("d", "c")).attributes == ("d", "c")
    with pytest.raises(InputError, match=r"no column “e”.*“a”, “b”"):
        read(content, header_row=2, name="e")


def test_spellings_merge_and_duplicates_are_reported(read):
    names = read("name,race\nJosé,Hispanic\nJose\u0301,hispanic\nAda,Black\nAda,White\nWei,\nWei,A PI\nLu,API\nBo,API")
    assert rows(names) == [["José", "Hispanic"], ["Ada", ""], ["Wei", "API"], ["Lu", "API"], ["Bo", "API"]]
    assert noted(names, "3 names on more than one row")
    assert noted(names, "“Ada” (“Black”, “White”)")


def test_the_usual_spelling_names_a_merged_group(read):
    assert set(read("name,race\nA,WHITE\nB,White.\nC,Ｗｈｉｔｅ \nD,White\nE,White").table["race"]) == {"White"}


def test_last_rows_that_only_look_like_totals_or_footnotes_are_names(read):
    assert len(read("name,count\nAda,1\nWei,2\nSum,3").table) == 2
    assert len(read("name,count\nAda,1\nWei,2\nSum,4").table) == 3
    assert len(read("name,race\nAda,Black\nWei,API\n\nMaría de la Cruz y Ortega").table) == 3


def test_a_count_is_whole_in_any_format(read):
    assert rows(read('[{"name": "Ada", "count": "1.234"}, {"name": "Wei", "count": 5}]')) == [
        ["Ada", 1234],
        ["Wei", 5],
    ]


def test_a_list_in_capitals_is_written_the_usual_way(read):
    names = read("O'BRIEN\nMARY-JANE\nAMAR'E\nÉMILE\nNAN\n李\n")
    assert names.table["name"].tolist() == ["O'Brien", "Mary-Jane", "Amar'e", "Émile", "Nan", "李"]
    assert noted(names, "capitals")


# Ada is exactly 75% Black. Kim reaches the threshold nowhere.
@pytest.mark.parametrize(
    "content",
    [
        'name,race,count\nAda,Black,"1,500"\nAda,White,500\nKim,Black,10\nKim,White,10\nTom,White,4000\nTotal,,6020',
        "Year;Name;Ethnicity;Births\n1;Ada;BLACK NON HISP;1.000\n2;Ada;Black;500\n2;Ada;White;500\n"
        "1;Kim;Black;10\n1;Kim;White;10\n1;Tom;white;4.000",
        "name,race,n\nAda,Black,1500\nAda,White,500\nAda,All,2000\nKim,Black,10\nKim,White,10\nTom,White,4000",
        "name,count,prop100k,cum_prop100k,pctwhite,pctblack\nAda,2000,828.1,828.1,20,75\nKim,20,8.2,836.3,50,50\n"
        "Tom,4000,9.5,845.8,99,(S)\nALL OTHER NAMES,9,1,846.8,90,1",
        "name,Black,White\nAda,1500,500\nKim,10,10\nTom,,4000",
        'name,Black,White,Total\nAda,"1,500",500,"2,000"\nKim,10,10,20\nTom,0,"4,000","4,000"',
        "name,Black,White\nAda,1000,0\nKim,10,10\nTom,0,4000\nAda,500,500",
        "name,count,pctblack,pctwhite\nAda,2000,75,25\nKim,20,50,50\nTom,4000,(S),99.5",
        "name,count,Black,White\nAda,2000,75%,25%\nKim,20,50%,50%\nTom,4000,0%,100%",
        "name;count;Black;White\nAda;2 000;0,75;0,25\nKim;20;0,5;0,5\nTom;4 000;0,125;0,875",
        "name,count,% Black,% White\nAda,2000,75,5\nKim,20,60,1\nTom,4000,2.125,80",
    ],
    ids=range(11),
)
def test_long_and_wide_tables_go_through_the_threshold(read, content):
    names = read(content)
    assert names.attributes == ("race",)
    assert rows(names) == [["Ada", "Black", 2000], ["Tom", "White", 4000]]
    assert noted(names, "Left out 1 name with under 75%")
    assert rows(read(content, Selection(race_threshold=0.76))) == [["Tom", "White", 4000]]


@pytest.mark.parametrize(
    "content",
    [
        "name,sex,n\nAda,F,95\nAda,M,5\nKim,F,90\nKim,M,10\nTom,M,100",
        "name,count,ProportionFemale\nAda,100,0.95\nKim,100,0.9\nTom,100,0",
        "name,girls,boys\nAda,95,5\nKim,90,10\nTom,0,100\nEve,300,0",
    ],
)
def test_gender_needs_more_than_its_threshold(read, content):
    assert rows(read(content))[:3] == [["Ada", "F", 100], ["Kim", "Other", 100], ["Tom", "M", 100]]


def test_a_table_of_bearers_says_so_if_matching_was_never_chosen(read):
    content = "name,Black,White\nAda,1500,500\nTom,0,4000"
    assert noted(read(content), "not matched on frequency")
    assert not noted(read(content, Selection(matching="none")), "not matched on frequency")
    assert not noted(read("name,% Black,% White\nAda,75,25\nTom,0,100"), "not matched on frequency")


def test_a_long_table_of_percentages(read):
    content = "name,race,percent\nAda,Black,80\nAda,White,20\nKim,Black,50\nKim,White,50"
    assert rows(read(content)) == [["Ada", "Black"]]


def test_the_long_and_wide_examples_agree():
    long, wide = (read_names(BUILT_IN / "examples" / file) for file in ("counts-long.csv", "percentages-wide.csv"))
    assert rows(long) == rows(wide)
    assert len(long.table) == 6
    assert read_names(BUILT_IN / "examples" / "names.csv").table["region"].value_counts().tolist() == [20] * 4


def test_selection_applies_to_a_plain_list():
    names = read_names(BUILT_IN / "examples" / "names.csv", selection=Selection(per_group=19, exclude=("Wei",)))
    assert names.table["region"].value_counts().tolist() == [19] * 4
    assert "Wei" not in names.table["name"].tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name race\nAda Black\n", "row 1: .* only spaces between"),
        ("Names\nAda,Black\nWei,API\n", "row 2: there are 2 values"),
        ("race,count\nBlack,5\nWhite,6\n", "no column of names"),
        ("name,race\n,Black\n", "column “name” is empty"),
        ("name,count\nA,5\nB,6\nC,about 7\n", "row 4: “about 7” in column “count” is not a number"),
        ("name,count\nA,5\nB,-6\n", "row 3: .* below zero"),
        ("name,% Black,% White\nA,50,50\nB,80,70\n", "row 3: the groups add up to 150%"),
        ("name,Black,White\nA,50%,50%\nB,80,20%\n", "row 3: a number has no % sign"),
        ("name\nAda\n#N/A\n", "row 3: .* spreadsheet's error"),
        ("name\nMu\ufffdoz\n", "row 2: .* lost a letter"),
        ('name,race\n"Ada,x\nWei",y\n', "row 2: .* several lines"),
        ("name\n" + "a" * (limits.NAME_CHARACTERS + 1), "row 2: .* over the limit"),
        ("name,group\n" + "".join(f"Ada{n},g{n}\n" for n in range(limits.GROUPS + 1)), "301 different groups"),
    ],
    ids=range(13),
)
def test_faults_name_the_row_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("name_set", name_sets("census-first", "census-last", "lar2", "nyc", "congress"))
def test_a_printed_set_reads_back_the_same(read, request, name_set):
    if catalog.NAME_SETS[name_set].download:
        request.getfixturevalue("public_data")
    names = catalog.load_names(name_set)
    again = read(csv_text(names.listing()))
    assert again.attributes == names.attributes
    assert rows(again) == rows(names)


def test_guarded_cells_read_back_the_same(read):
    table = pd.DataFrame({"name": [*AWKWARD, "'=x", "'t Hart", "@jo", "-x"], "=a.b[0]": "+1 team"})
    again = read(csv_text(table))
    assert again.listing().to_dict("list") == table.to_dict("list")


def test_nyc_uploaded_is_the_built_in_set(public_data):
    uploaded = read_names(public_data / "nyc" / "Popular_Baby_Names.csv")
    assert rows(uploaded) == rows(catalog.load_names("nyc"))
    assert uploaded.table["race"].value_counts().to_dict() == {"API": 165, "Black": 226, "Hispanic": 389, "White": 592}


def test_tzioumis_uploaded_agrees_with_a_direct_calculation(public_data):
    path = public_data / "tzioumis" / "firstnames.xlsx"
    direct = pd.read_excel(path, "Data", na_filter=False, index_col=0).iloc[:-1].filter(like="pct")
    expected = direct.idxmax(axis=1)[direct.max(axis=1) >= 75]
    uploaded = read_names(path).listing()
    assert uploaded["name"].str.upper().tolist() == expected.index.tolist()
    assert ("pct" + uploaded["race"].str.lower()).tolist() == expected.tolist()
    assert "Nan" in read_names(path, selection=Selection(race_threshold=0.51)).table["name"].tolist()


@pytest.mark.parametrize(
    ("file", "size", "name", "attribute"),
    [
        ("uk/girls_2020.xlsx", 7156, "True", None),
        ("uk/boys_2020.xlsx", 5978, "Oliver", None),
        ("countries/common-forenames-by-country.csv", 1394, "Ji-woo", "Country"),
        ("countries/common-surnames-by-country.csv", 1853, "O'Brien", "Country"),
        ("behind-the-mask/congress.csv", 540, "Maria Cantwell", "race_ethnic_group"),
    ],
)
def test_public_files_upload_as_they_are(public_data, file, size, name, attribute):
    names = read_names(public_data / file)
    assert len(names.table) == size
    assert name in names.table["name"].tolist()
    assert attribute in names.attributes if attribute else not names.attributes


words = st.text("abé李'’ ,;\"=<*$[{", max_size=6).map(lambda text: " ".join(f"x{text}".split()))


@seeded
@given(
    st.dictionaries(words | st.sampled_from(AWKWARD), st.sampled_from(["a, b", "NA", "=1", ""]), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
)
def test_any_list_is_read_back(read, groups, separator, encoding, titled):
    groups["Ada"] = "NA"
    text = io.StringIO()
    above = [["Our list"], []] if titled else []
    csv.writer(text, delimiter=separator).writerows([*above, ["Name", "group"], *groups.items()])
    assert dict(rows(read(text.getvalue().encode(encoding)))) == groups


cells = st.sampled_from(
    [
        "name",
        "race",
        "count",
        "weight",
        "Black",
        "% White",
        "F",
        "M",
        "Ada",
        "Total",
        "1",
        "0",
        "2,5",
        "75%",
        "",
        '"',
        "-",
    ]
)
grids = st.lists(st.lists(cells, max_size=4).map(",".join), max_size=6).map("\n".join)
documents = st.recursive(cells | st.none(), lambda inner: st.lists(inner) | st.dictionaries(cells, inner), max_leaves=8)


@settings(seeded, max_examples=400)
@given(st.binary(max_size=40) | grids.map(str.encode) | documents.map(json.dumps).map(str.encode))
@pytest.mark.slow
def test_any_file_is_read_or_refused_with_a_message(read, tmp_path, content):
    for reader in (
        lambda: read(content).table["name"].tolist(),
        lambda: read_templates(tmp_path / "names.csv").templates,
    ):
        try:
            found = reader()
        except InputError as error:
            assert "names.csv" in str(error)
        else:
            assert found and all(found) and len(set(found)) == len(found)
