import streamlit as st

from piiaudit.audit.ui import page_frame
from piiaudit.audit.ui.comparison_panel import change_panel
from piiaudit.audit.ui.replies_panel import replies_panel
from piiaudit.audit.ui.summary_panels import choice_of, choice_panel
from piiaudit.audit.views.ranking import headline

review = page_frame.open_page("Compare")
choice = choice_of(review)
if len(review.titles) > 1:
    page_frame.finding(review, headline(choice))
else:
    change_panel(review)
    st.header("At a glance", anchor=False)
choice_panel(choice, review)
for standing in choice.standings:
    replies_panel(review, standing.masker, titled=True)
if len(review.titles) > 1:
    st.header("One against another, by group", anchor=False)
    change_panel(review)
page_frame.next_after_looking(review)
