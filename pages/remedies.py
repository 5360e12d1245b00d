from piiaudit.studies.names.ui import frame
from piiaudit.studies.names.ui.fix_panel import fix_panel
from piiaudit.studies.names.ui.proof_panel import proof_page
from piiaudit.ui import steps, widgets

review = frame.open_page("Fix")
if review.audit.header.proof:
    proof_page(review)
elif review.complete:
    fix_panel(review)
else:
    widgets.finding("A fix can be searched for once the run has finished.")
steps.next_step("report", "Decide")
