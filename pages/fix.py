"""The Fix page searches the open audit for a recipe, or shows the validation of one."""

from piiaudit.audit.ui import page_frame
from piiaudit.fix.ui.search_panel import search_panel
from piiaudit.fix.ui.validation_panel import validation_page
from piiaudit.ui import navigation, widgets

results = page_frame.open_page("Fix")
if results.audit.header.validation:
    validation_page(results)
elif results.complete:
    search_panel(results)
else:
    widgets.finding("A fix can be searched for once the run has finished.")
navigation.next_step("decide", "Decide")
