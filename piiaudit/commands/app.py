"""The command `piiaudit app`, which starts the Streamlit server."""

import os
import runpy
import sys

import typer

from piiaudit.commands.common import warn
from piiaudit.paths import APP_ROOT

_CONTAINER_WARNING = (
    "Whoever can reach this port can see all your audits. Publish it to your own machine only, as with "
    "-p 127.0.0.1:8501:8501."
)


def app(
    context: typer.Context,
    port: int | None = typer.Option(None, help="Default: 8501, or the next free one."),
    container: bool = typer.Option(
        False, "--container", help="For one user in a container: listen on every address, without becoming shared."
    ),
) -> None:
    """Open the app. Further options, such as --server.headless true, go to Streamlit."""
    # Streamlit finds the theme and the safe defaults in .streamlit/ beside the script.
    arguments = ["run", str(APP_ROOT / "app.py")]
    if port:
        arguments += ["--server.port", str(port)]
    if container:
        os.environ["PIIAUDIT_CONTAINER"] = "1"
        arguments += [
            "--server.address",
            "0.0.0.0",
            "--server.headless",
            "true",
            "--browser.serverAddress",
            "localhost",
        ]
        warn([_CONTAINER_WARNING])
    # This is `python -m streamlit run`, in the same process, so that a signal to end it reaches the server.
    sys.argv = ["streamlit", *arguments, *context.args]
    runpy.run_module("streamlit", run_name="__main__")
