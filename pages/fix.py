from piiaudit.audit.ui import page_frame
from piiaudit.fix.ui.search_panel import fix_panel
from piiaudit.fix.ui.validation_panel import proof_page
from piiaudit.ui import navigation, widgets

review = page_frame.open_page("Fix")
if review.audit.header.proof:
    proof_page(review)
elif review.complete:
    fix_panel(review)
else:
    widgets.finding("A fix can be searched for once the run has finished.")
navigation.next_step("decide", "Decide")
