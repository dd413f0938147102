"""Real JupyterLab in real Chromium, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from secrets import token_hex

import psutil
from playwright.sync_api import expect, sync_playwright

CHROMIUM = (
    os.environ.get("REGTEACH_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
)
PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def server(arguments, port, cwd, **environment):
    """Run a program until it listens on this port, and afterwards end it and all that it started."""
    with open(cwd / "server.log", "w") as log:
        process = psutil.Popen(
            arguments, cwd=cwd, env=os.environ | environment, stdout=log, stderr=subprocess.STDOUT
        )
    try:
        while process.poll() is None and all(
            c.laddr.port != port for c in process.net_connections()
        ):
            time.sleep(0.1)
        assert process.poll() is None, (cwd / "server.log").read_text()
        yield process
    finally:
        for each in [*process.children(recursive=True), process] if process.poll() is None else []:
            with suppress(psutil.Error):
                each.kill()
        process.wait()


@contextmanager
def new_page(**options):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    quiet.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")  # loopback only
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=quiet) as browser,
    ):
        context = browser.new_context(viewport={"width": 1280, "height": 900}, **options)
        context.set_default_timeout(PATIENCE)
        yield context.new_page()


@contextmanager
def jupyter(folder, *arguments, **options):
    """Run a regteach command that starts JupyterLab; yield a page on it, and its address."""
    port, token, own = free_port(), token_hex(16), folder / ".jupyter"
    command = [
        sys.executable,
        "-m",
        "regteach",
        *arguments,
        "--no-browser",
        f"--port={port}",
        "--LabApp.expose_app_in_browser=True",
    ]
    homes = {f"JUPYTER_{name}_DIR": str(own / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    with server(command, port, folder, JUPYTER_TOKEN=token, **homes), new_page(**options) as page:
        page.goto(f"http://127.0.0.1:{port}/?token={token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.title.label.match(/Home|Formgrader/)"
        )
        page.evaluate("jupyterapp.restored.then(() => true)")
        yield page, f"http://127.0.0.1:{port}"


def run_all(page, path=None):
    """Run every cell of the notebook at `path`, or of the one in front, and wait until it is done."""
    page.evaluate(
        """async path => {
            if (path) await jupyterapp.commands.execute('docmanager:open', {path});
            const context = jupyterapp.shell.currentWidget.sessionContext;
            await context.ready;
            await context.session.kernel.info;
            await jupyterapp.commands.execute('notebook:run-all-cells');
        }""",
        path,
    )


def show_cell(page, text):
    """Scroll to the cell that holds this text. JupyterLab draws only the cells in view."""
    panel = page.evaluate(
        """async text => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const index = notebook.widgets.findIndex(c => c.model.sharedModel.source.includes(text));
            notebook.activeCellIndex = index;
            await notebook.scrollToItem(index, 'start');
            return jupyterapp.shell.currentWidget.id;
        }""",
        text,
    )
    return page.locator(f"[id='{panel}'] .jp-Cell.jp-mod-active")


def rewrite(page, text, source):
    """Type over the cell that holds this text. An editor just scrolled into view may miss keys."""
    for _ in range(10):
        show_cell(page, text).get_by_role("textbox").click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(source)
        page.wait_for_timeout(300)
        if (
            page.evaluate(
                "jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.source"
            )
            == source
        ):
            return
    raise AssertionError("The editor never took the text.")
