"""A real hub on loopback, with the shipped configuration and throw-away Unix accounts."""

import compileall
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from secrets import token_hex

import pytest
from playwright.sync_api import expect

from tests.browser.driver import free_port, new_page, server
from tests.classroom.cohort import FILE, FULL, A, Notebook, new_course
from tests.support import ROOT

pytestmark = pytest.mark.skipif(
    not os.environ.get("REGTEACH_TEST_HUB"),
    reason="The hub test adds Unix accounts. Set REGTEACH_TEST_HUB=1 as root, as .ci/run does.",
)


def run(*arguments, **options):
    return subprocess.run(
        list(map(str, arguments)), check=True, capture_output=True, text=True, **options
    ).stdout


def shared_environment(folder):
    """This environment's packages and our wheel, where other accounts can read them."""
    run(f"/usr/bin/python3.{sys.version_info.minor}", "-m", "venv", "--without-pip", folder)
    [site] = folder.glob("lib/*/site-packages")
    left_out = shutil.ignore_patterns("*regteach*", "rfc3987_syntax*")  # see `regteach.startup`
    same_disk = os.stat(sys.prefix).st_dev == folder.stat().st_dev
    for source, target in [
        (sysconfig.get_path("purelib"), site),
        *((Path(sys.prefix, n), folder / n) for n in ("share", "etc")),
    ]:
        shutil.copytree(
            source,
            target,
            ignore=left_out,
            copy_function=os.link if same_disk else shutil.copy,
            dirs_exist_ok=True,
        )
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, ROOT)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    compileall.compile_dir(site / "regteach", quiet=1)  # as pip does; the accounts cannot
    for name in ("regteach", "jupyterhub-singleuser", "alembic"):
        script = Path(sysconfig.get_path("scripts"), name).read_text().partition("\n")[2]
        (folder / "bin" / name).write_text(f"#!{folder}/bin/python\n{script}")
        (folder / "bin" / name).chmod(0o755)
    return folder / "bin"


@pytest.fixture
def machine():
    """A folder that all can enter, and four accounts with one random password."""
    with tempfile.TemporaryDirectory() as name:
        folder, password = Path(name), token_hex(16)
        folder.chmod(0o755)
        accounts = [f"{role}{token_hex(3)}" for role in ("teacher", "ada", "bo", "stranger")]
        try:
            for account in accounts:
                run("useradd", "--create-home", "--home-dir", folder / account, account)
                run("chpasswd", input=f"{account}:{password}")
            yield folder, accounts, password
        finally:
            for account in accounts:
                subprocess.run(["userdel", "--force", account], capture_output=True)


def test_a_student_submits_sees_nothing_else_and_is_graded(machine, tmp_path):
    folder, (teacher, ada, bo, stranger), password = machine
    programs, exchange = shared_environment(folder / "env"), folder / "exchange"
    course = new_course(folder / teacher / "clone", released=False)
    shutil.copytree(ROOT / "hub", folder / "hub")
    (course.root / "roster.csv").write_text(f"id,last_name\n{ada},Okafor\n{bo},Lind\n")
    run("chown", "-R", teacher, course.root)
    course.root.chmod(0o700)

    def as_user(account, *arguments, cwd=folder):
        environment = {
            "HOME": str(folder / account),
            "REGTEACH_EXCHANGE": str(exchange),
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
        }
        return run(
            *arguments, user=account, group=account, extra_groups=[], cwd=cwd, env=environment
        )

    def teach(*arguments):
        return as_user(teacher, programs / "regteach", *arguments, cwd=course.root)

    port = free_port()
    address = f"http://127.0.0.1:{port}"
    hub = [
        *(programs / "python", "-m", "jupyterhub", "-f", folder / "hub/jupyterhub_config.py"),
        f"--JupyterHub.bind_url={address}",
        f"--JupyterHub.hub_port={(hub_port := free_port())}",
        f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{free_port()}",
    ]
    settings = {"REGTEACH_COURSE": str(course.root), "REGTEACH_EXCHANGE": str(exchange)}
    with server(hub, hub_port, tmp_path, **settings), new_page() as page:

        def sign_in(account, secret=password):
            page.context.clear_cookies()
            page.goto(f"{address}/hub/login")
            page.get_by_label("Username").fill(account)
            page.get_by_label("Password").fill(secret)
            page.get_by_role("button", name="Sign in").click()

        teach("roster", "roster.csv")
        teach("release", A)
        while "JupyterHub is now running" not in (tmp_path / "server.log").read_text():
            page.wait_for_timeout(200)
        for account, secret in [(stranger, password), (ada, "a guess")]:
            sign_in(account, secret)
            expect(page.get_by_text("Invalid username or password")).to_be_visible()

        sign_in(ada)
        expect(page.get_by_text("You have passed 0 of")).to_be_visible()
        page.get_by_role("menuitem", name="Nbgrader").click()
        page.get_by_role("menuitem", name="Assignment List").click()
        page.get_by_role("button", name="Fetch", exact=True).click()
        expect(page.get_by_role("button", name="Submit")).to_be_visible()
        mine = folder / ada / "regteach-work/assignments" / A / FILE
        assert b"SOLUTION" not in mine.read_bytes()
        mine.write_bytes(bytes(Notebook.solved(course)))
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_role("button", name="Fetch Feedback")).to_be_visible()
        page.screenshot(path=tmp_path / "submitted.png")
        assert page.goto(f"{address}/user/{ada}/formgrader").status == 404
        assert page.goto(f"{address}/hub/spawn/{teacher}").status in (403, 404)
        for path in (mine, course.notebook("source", A), exchange / "regteach/inbound"):
            assert path.exists()
            with pytest.raises(subprocess.CalledProcessError):
                as_user(bo, "test", "-r", path)

        sign_in(teacher)
        expect(page.get_by_role("link", name=A)).to_be_visible()
        assert f"Missing: {bo}" in teach("collect", A)
        page.goto(f"{address}/user/{teacher}/formgrader/manage_submissions/{A}")
        page.locator("td.autograde a").click()
        expect(page.locator("td.score")).to_have_text(f"{FULL} / 23")
