"""This module makes a retraining's charts, tables, summary and report."""

from pathlib import Path
from typing import Any

import altair as alt
import pandas as pd

from piiaudit.maskers.local_paths import file_name, without_folders
from piiaudit.presentation import wording
from piiaudit.presentation.document import Section, render_document
from piiaudit.presentation.spreadsheet import write_csv
from piiaudit.studies.passages import wording as passage_wording
from piiaudit.studies.passages.charts import change_dots, score_dots
from piiaudit.studies.passages.report import describe_masker, json_rows, sanitised_setup, write_documents
from piiaudit.studies.retraining import wording as words
from piiaudit.studies.retraining.results import RetrainingResults, TradeOff

FORMAT = 1


def _titled_measures(result: RetrainingResults, trade: TradeOff) -> pd.DataFrame:
    titles = words.measure_titles(result)
    rows = trade.measures.set_index("measure").loc[list(titles)].reset_index()
    verdicts = [words.verdict(row.measure, row.low, row.high) for row in rows.itertuples()]
    return rows.assign(row=list(titles.values()), verdict=verdicts)


def change_chart(result: RetrainingResults, trade: TradeOff) -> alt.LayerChart:
    """Draw how much the synthetic copies change each measure, with its interval."""
    return change_dots(_titled_measures(result, trade))


def set_chart(trade: TradeOff) -> alt.LayerChart:
    """Draw each name set's recall under the masker and both trained models."""
    sets = trade.sets
    labels = sets["group"].where(~sets["chosen"], sets["group"] + " *")
    scores = sets.assign(group=labels, series=sets["model"].map(words.MODELS), value=sets["recall"])
    return score_dots(scores, "Recall on test names (* copies were made from this set)")


def measure_table(result: RetrainingResults, trade: TradeOff) -> pd.DataFrame:
    """Return each measure without and with the copies, and its change, as text for the reader."""

    def formatted(measure: str, value: float) -> str:
        return wording.points(value) if measure == "gap" else wording.percent(value)

    return pd.DataFrame(
        {
            "Figure": row.row,
            "Masker as it is": formatted(row.measure, row.masker),
            "Without copies": formatted(row.measure, row.before),
            "With copies": formatted(row.measure, row.after),
            "Change": wording.points(row.change, signed=True),
            "95% interval": "no variation" if pd.isna(row.low) else wording.points_range(row.low, row.high),
            "Reading": row.verdict,
        }
        for row in _titled_measures(result, trade).itertuples()
    )


def set_table(result: RetrainingResults, trade: TradeOff) -> pd.DataFrame:
    """Return the recall on each name set as text for the reader, from the worst-served set up."""
    sets = trade.sets.set_index(["model", "group"])
    return pd.DataFrame(
        {
            "Name set": group,
            "Copied": group in result.chosen,
            "Masker, when choosing": wording.percent(choosing),
            "Test names": int(sets.at[("with", group), "names"]),
            **{title: wording.percent(sets.at[(model, group), "recall"]) for model, title in words.MODELS.items()},
        }
        for group, choosing in result.choosing_recall.items()
    )


def seed_table(result: RetrainingResults, trade: TradeOff) -> pd.DataFrame:
    """Return each trained model's own measures as text for the reader."""
    seeds = trade.seeds
    figures = {
        title: seeds[measure].map(wording.points if measure == "gap" else wording.percent)
        for measure, title in words.measure_titles(result).items()
    }
    return pd.DataFrame({"Model": seeds["model"].map(words.MODELS), "Seed": seeds["seed"], **figures})


def report(result: RetrainingResults) -> str:
    """Return the HTML report, which has a section for each way of matching names."""
    sections = [
        Section(
            f"Found when {passage_wording.MATCHINGS[matching].lower()}",
            [
                words.finding(result, trade),
                " ".join(words.details(result, trade)),
                *words.cautions(result, trade),
                *result.run_notes,
            ],
            [change_chart(result, trade), set_chart(trade)],
            {
                "Both sides of the trade": measure_table(result, trade),
                "Recall by name set": set_table(result, trade),
                "Each seed": seed_table(result, trade),
            },
            new_page=matching == "exact",
        )
        for matching, trade in result.trades.items()
    ]
    sections.append(Section("How this was measured", [*words.method(result), *passage_wording.TERMS.values()]))
    return render_document("Retraining with synthetic names", f"{result.title} · {result.id}", sections)


def summary(result: RetrainingResults) -> dict[str, Any]:
    """Return the content of summary.json."""
    plan = result.plan
    results = [
        describe_masker(result.masker)
        | {
            "matching": matching,
            "measures": {row.pop("measure"): row for row in json_rows(trade.measures)},
            "sets": json_rows(trade.sets.rename(columns={"group": "set"})),
            "seeds": json_rows(trade.seeds),
        }
        for matching, trade in result.trades.items()
    ]
    return {
        "format": FORMAT,
        "kind": "retrain",
        "id": result.id,
        "setup": sanitised_setup(plan.setup) | {"masker": result.masker.spec, "base": file_name(plan.base)},
        "held_out_is_real": plan.annotated,
        "passages": {"training": plan.training_passages, "test": plan.test_passages, "dropped": plan.dropped_passages},
        "notes": [*result.run_notes, *map(without_folders, plan.notes)],
        "chosen": result.chosen,
        "choosing_recall": result.choosing_recall,
        "unscored": result.scores.unscored,
        "results": results,
    }


def write_folder(result: RetrainingResults, out: Path) -> None:
    """Write the tables, the summary and the report into a folder."""
    for name in ("measures", "sets", "seeds"):
        tables = {matching: getattr(trade, name) for matching, trade in result.trades.items()}
        table = pd.concat(tables, names=["matching"]).reset_index("matching")
        write_csv(out / f"{name}.csv", [table.rename(columns={"group": "set"})])
    write_documents(out, summary(result), report(result))
