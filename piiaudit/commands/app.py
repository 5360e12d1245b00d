"""`piiaudit app`."""

import importlib
import threading

import typer

from piiaudit.paths import APP_ROOT


def app(
    context: typer.Context, port: int | None = typer.Option(None, help="Default: 8501, or the next free one.")
) -> None:
    """Open the app. Further options, such as --server.headless true, go to Streamlit."""
    from streamlit.web import cli

    threading.Thread(target=importlib.import_module, args=("piiaudit.libraries",), daemon=True).start()
    # Streamlit finds the theme and the safe defaults in .streamlit/ beside the script.
    options = [*(["--server.port", str(port)] if port else []), *context.args]
    cli.main(["run", str(APP_ROOT / "app.py"), *options], prog_name="piiaudit app")
