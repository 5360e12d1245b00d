"""Says which files of an audit or a fix hold names even when the results are filed without them."""

from piiaudit.engine import result_files, results_folder
from piiaudit.presentation.wording import listed

# Made from the sanitised audit alone.
WITHOUT_NAMES = (result_files.REPORT, result_files.WORKBOOK, result_files.SUMMARY)
# These hold only hashes or an id.
BOOKKEEPING = (results_folder.RECORD, results_folder.MARK)
# Every other file, so that one which is added later counts as holding names until it is listed above.
WITH_NAMES = tuple(name for name in result_files.AUDIT_OR_FIX if name not in WITHOUT_NAMES)

ABOUT_NUMBERS = (
    "Names and the user's own text are left out. A group, heading, file or masker whose name is not known to be "
    f"harmless has a number. The key is in {result_files.NUMBERS} beside the results. The app's Decide page shows it "
    "once “Leave individual names out” is ticked."
)


def files_note() -> str:
    """Say which files may be passed on, and which do hold names."""
    return (
        f"Only {listed(WITHOUT_NAMES)} are without names. Of the other files that an audit or a fix can write, all "
        f"may hold names: {listed(WITH_NAMES, most=len(WITH_NAMES))}."
    )
