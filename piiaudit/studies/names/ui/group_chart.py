"""Every masker's miss rates by group. A click leads to the group's names."""

from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.ui import frame
from piiaudit.studies.names.views import tables
from piiaudit.ui import clicks
from piiaudit.views import charts


def group_chart(review: Review, by: str, height: int = 320) -> None:
    if (rates := tables.chart_rates(review, by, review.maskers)).empty:
        return
    bars = charts.rate_bars(rates, limit=review.settings.policy.max_fnr, unit=review.unit, height=height)
    if clicked := clicks.chart(bars, "groups", "masker", "group"):
        frame.open_names(review, review.titles.index(clicked["masker"]), by, clicked["group"])
