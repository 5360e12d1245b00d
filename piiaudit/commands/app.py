"""The command `piiaudit app`, which starts the Streamlit server."""

import runpy
import sys

import typer

from piiaudit.paths import APP_ROOT


def app(
    context: typer.Context, port: int | None = typer.Option(None, help="Default: 8501, or the next free one.")
) -> None:
    """Open the app. Further options, such as --server.headless true, go to Streamlit."""
    # Streamlit finds the theme and the safe defaults in .streamlit/ beside the script.
    arguments = ["run", str(APP_ROOT / "app.py")]
    if port:
        arguments += ["--server.port", str(port)]
    # This is `python -m streamlit run`, in the same process, so that a signal to end it reaches the server.
    sys.argv = ["streamlit", *arguments, *context.args]
    runpy.run_module("streamlit", run_name="__main__")
