import streamlit as st

from piiaudit.studies.names.ui import frame
from piiaudit.studies.names.ui.change_panel import change_panel
from piiaudit.studies.names.ui.choice_panel import choice_of, choice_panel
from piiaudit.studies.names.ui.replies_panel import replies_panel
from piiaudit.studies.names.views.choice import headline

review = frame.open_page("Compare")
choice = choice_of(review)
if len(review.titles) > 1:
    frame.finding(review, headline(choice))
else:
    change_panel(review)
    st.header("At a glance", anchor=False)
choice_panel(choice, review)
for standing in choice.standings:
    replies_panel(review, standing.masker, titled=True)
if len(review.titles) > 1:
    st.header("One against another, by group", anchor=False)
    change_panel(review)
frame.next_after_looking(review)
