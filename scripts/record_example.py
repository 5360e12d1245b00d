"""Records the example that the app opens on, with its trained fix. It takes half an hour or more on two cores.

python scripts/record_example.py FOLDER

The results and the saved runs stay in FOLDER. A step whose results are there already is not taken again.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from piiaudit.engine import result_files, store
from piiaudit.fix import handover
from piiaudit.maskers.recipe.file import TRAINED_MODEL
from piiaudit.paths import BUILT_IN

RECORDED = BUILT_IN / "recorded"
MASKERS = ("presidio:en_core_web_sm", "presidio:en_core_web_lg", "presidio:en_core_web_trf", "hf:dslim/bert-base-NER")
COMMANDS = {
    "example": f"piiaudit run {' '.join(f'--masker {spec}' for spec in MASKERS)} --out example",
    "fixed": "piiaudit fix example --train --out fixed",
}
WITHOUT_WEIGHTS = f"""## This example lacks its model

The trained model is too large to come with piiaudit, so `{TRAINED_MODEL}/` holds only its card. These commands train
it again, validate it, and write a whole hand-over to `fixed/handover.zip`. They need the `transformers` extra. Another
processor rounds differently, so the model will differ slightly from the one that was validated here.

```sh
{COMMANDS["example"]}
{COMMANDS["fixed"]}
```

"""


def recipe_without_weights(archive_path: Path) -> bytes:
    with zipfile.ZipFile(archive_path) as archive:
        card = f"{TRAINED_MODEL}/README.md"
        names = [name for name in archive.namelist() if name == card or not name.startswith(f"{TRAINED_MODEL}/")]
        files = {name: archive.read(name) for name in names}
    files["README.md"] = WITHOUT_WEIGHTS.encode() + files["README.md"]
    return handover.zip_files(files)


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    os.environ["PIIAUDIT_HOME"] = str(folder / "home")
    for out, command in COMMANDS.items():
        if not (folder / out / result_files.SUMMARY).is_file():
            subprocess.run([sys.executable, "-m", *command.split()], cwd=folder, check=True)
    shutil.copyfile(folder / "example" / result_files.AUDIT_FILE, RECORDED / "default.piiaudit")
    shutil.copyfile(folder / "fixed" / result_files.AUDIT_FILE, RECORDED / "fixed.piiaudit")
    validation = store.open_run(result_files.read_summary_file(folder / "fixed")["id"])
    (RECORDED / "fixed-recipe.zip").write_bytes(recipe_without_weights(handover.recipe_archive_path(validation)))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
