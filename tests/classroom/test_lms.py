"""From an LMS's files to marks back in it. The samples follow each system's own source code."""

import csv
import random
import re
import stat
import zipfile
from datetime import datetime

import openpyxl
import pytest

from regteach.classroom import arrivals
from regteach.classroom.collect import collect
from regteach.classroom.export import export
from regteach.classroom.gradebook import open_gradebook, students
from regteach.classroom.intake import submitted_at
from regteach.classroom.policy import read_policy
from regteach.classroom.roster import import_roster, read_roster
from regteach.errors import UserError
from tests.classroom.cohort import FILE, A, Notebook, cohort, command
from tests.classroom.test_grading import mark_by_hand

PLAIN = 'id,last_name,first_name,email\n007,"Smith, Jr.",José,j@x.org\nnn,Null,Na,n@x.org\n'
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Okafor, Ada",101,S1,ada,Stats,9.00,90
"Lind, Bo",102,S2,bo,Stats,,
"=1+1, Cy",103,S3,cy,Stats,,
"Roy, Di",104,S4,di,Stats,,
"Student, Test",999,,5f3a9c,Stats,,
"""
MOODLE = """"First name","Last name","ID number","Email address",Groups
Zoë,Núñez,,zoe@x.org,
Sam,Lee,41,sam1@x.org,
Sam,Lee,42,sam2@x.org,
"""
WORKSHEET = """Identifier,"Full name","Email address",Status,Grade,"Last modified (submission)"
"Participant 7","Zoë Núñez",zoe@x.org,Submitted,,"Monday, 1 February 2027, 5:30 PM"
"Participant 8","Sam Lee",sam1@x.org,"No submission",,-
"Participant 9","Sam Lee",sam2@x.org,Submitted,,"Monday, 1 February 2027, 9:00 AM"
"""


def saved(folder, content, name="roster.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def zipped(folder, files):
    with zipfile.ZipFile(folder / "in.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, bytes(content))
    return folder / "in.zip"


def rows(path):
    return list(csv.reader(path.read_text().splitlines()))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        "id;last_name;first_name;email\n007;Smith, Jr.;José;j@x.org\nnn;Null;Na;n@x.org",
        "ID\tLast Name\t First  name\tE-mail\n007\tSmith, Jr.\tJosé\tj@x.org\nnn\tNull\tNa\tn@x.org",
        "Statistics 301, spring\n\n" + PLAIN.replace("\nnn", "\n,,,\n\nnn"),
    ],
)
def test_a_roster_as_people_save_it(tmp_path, text):
    clean = read_roster(saved(tmp_path, PLAIN), {})
    assert [(s.id, s.last_name, s.first_name) for s in clean] == [
        ("007", "Smith, Jr.", "José"),
        ("nn", "Null", "Na"),
    ]
    assert read_roster(saved(tmp_path, text), {}) == clean


def test_an_xlsx_roster_keeps_the_zeros_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Roster"], [], *csv.reader(PLAIN.splitlines())]:
        book.active.append(row)
    book.active["A4"].value, book.active["A4"].number_format = 7, "000"
    book.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx", {}) == read_roster(saved(tmp_path, PLAIN), {})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN + "NN,A,B,\n", "row 4.*duplicate.*row 3"),
        (PLAIN + "../up,A,B,\n", "row 4.*not safe"),
        (PLAIN + ",A,B,a@x.org\n", "row 4.*empty"),
        (PLAIN + "z,Smith, Jr.,Al,a@x.org\n", "row 4.*unquoted"),
        (PLAIN.encode("cp1252"), r"not UTF-8 text \(line 2\)"),
        ("last_name,first_name\nA,B\n", "no column of ids"),
        ("", "empty"),
        (b"PK\x03\x04 and nothing", "not an xlsx"),
    ],
)
def test_a_bad_roster_names_the_cause_and_imports_nothing(course, tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        import_roster(course, saved(tmp_path, content))
    with open_gradebook(course) as gradebook:
        assert students(gradebook) == {}


def test_a_garbled_roster_gives_students_or_a_clear_error(tmp_path):
    rng, outcomes = random.Random(0), set()
    for _ in range(300):
        data = bytearray(rng.choice([PLAIN, CANVAS, WORKSHEET]).encode())
        for _ in range(rng.randrange(1, 6)):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(20)] = rng.choice(
                [b"", b'"', b",", b";", b"\n", b"\r", b"\0", b"id"]
            )
        try:
            outcomes.add(bool(read_roster(saved(tmp_path, bytes(data)), {})))
        except UserError:
            outcomes.add(UserError)
    assert outcomes == {True, UserError}


def test_a_term_with_canvas(course, tmp_path):
    def run(*arguments):
        return command(course.root, *arguments)

    work = {name: files for name, (files, _) in cohort(course).items()}
    assert "4 students added" in run("roster", saved(tmp_path, CANVAS))
    run(
        "policy",
        "1",
        "--due",
        "2027-02-01 17:00",
        "--timezone",
        "America/Chicago",
        "--late-percent",
        "10",
    )
    download = {
        f"okaforada_101_5001_{FILE}": work["clean"],
        "lindbo_LATE_102_5002_mine (1).ipynb": work["named-mistake"],
        "11cy_103_5003_work.ipynb": work["truncated"],
        "stranger_555_5004_work.ipynb": work["clean"],
        "__MACOSX/._okaforada_101_5001_x.ipynb": b"",
    }
    said = run("collect", A, "--from", zipped(tmp_path, download))
    assert "Collected 3 new" in said and "nobody: stranger_555" in said and "Missing: di" in said
    assert "2 marked" in run("grade", A)

    export(course, tmp_path / "out.csv", "canvas")
    assert [row[-1] for row in rows(tmp_path / "out.csv")[2:]] == [""] * 4  # none is finished
    for student in ("ada", "bo"):
        mark_by_hand(course, student, 2)
    assert "0 students added, 4 updated" in run("roster", tmp_path / "roster.csv")
    run("export", tmp_path / "out.csv", "--format", "canvas")
    assert rows(tmp_path / "out.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", A],
        ["Points Possible", "", "", "", "", "23"],
        ["Okafor, Ada", "101", "ada", "ada", "", "22"],
        ["Lind, Bo", "102", "bo", "bo", "", "18"],
        ["'=1+1, Cy", "103", "cy", "cy", "", ""],
        ["Roy, Di", "104", "di", "di", "", ""],
    ]
    with open_gradebook(course) as gradebook:
        assert gradebook.find_assignment(A).duedate == datetime(2027, 2, 1, 23)
        assert gradebook.find_submission(A, "bo").late_submission_penalty == 2

    run("feedback", A, "--zip", tmp_path / "back.zip")
    with zipfile.ZipFile(tmp_path / "back.zip") as archive:
        ada, bo, cy = (
            archive.read(f"{name}_feedback.html").decode()
            for name in ("okaforada_101_5001", "lindbo_LATE_102_5002", "11cy_103_5003")
        )
    assert "22 of 23 points" in ada and "<msup>" in ada and "Lind" not in ada
    assert all(text in bo for text in ("You divided by n", "took 2 from", "mine (1).ipynb"))
    assert "e @ e / (n - p)" not in bo and "Rubric" not in bo and course.seed() not in bo
    assert "truncated" in cy and not re.search(r"<script|https?:", ada + bo + cy)
    run("report", A)
    report = (course.state / "reports" / f"{A}.html").read_text()
    assert (
        "divided-by-n" in report and "02-projection.ipynb#Estimating-the-error-variance" in report
    )


def test_a_term_with_moodle(course, tmp_path):
    good = Notebook.solved(course)
    import_roster(course, saved(tmp_path, MOODLE))
    policy = (
        f'timezone = "Europe/Madrid"\nlate_percent_per_day = 50\n[due]\n{A} = 2027-02-01 17:00:00\n'
    )
    saved(course.state, policy, "policy.toml")
    download = zipped(
        tmp_path,
        {
            f"Zoe Nunez_7_assignsubmission_file/{FILE}": good,
            "Zoe Nunez_7_assignsubmission_file/timestamp.txt": b"2020-01-01 00:00:00 UTC",
            "Sam Lee_9_assignsubmission_file_work.ipynb": good,
        },
    )
    assert collect(course, A, download).unmatched == ["Sam Lee_9_assignsubmission_file_work.ipynb"]
    assert submitted_at(course.folder("submitted", "zoe@x.org", A)) is None
    assert collect(course, A, download, saved(tmp_path, WORKSHEET)).missing == ["41"]
    command(course.root, "grade", A)
    for student in ("zoe@x.org", "42"):
        mark_by_hand(course, student, 2)

    def exported():
        export(course, tmp_path / "out.csv", "moodle")
        return [row[3:] for row in rows(tmp_path / "out.csv")]

    assert exported() == [
        ["Email address", A],
        ["sam1@x.org", "-"],
        ["sam2@x.org", "22"],
        ["zoe@x.org", "11"],
    ]
    command(course.root, "policy", A, "--student", "zoe@x.org", "--due", "2027-02-01")
    assert exported()[-1] == ["zoe@x.org", "22"]
    command(course.root, "feedback", A, "--zip", "back.zip")
    with zipfile.ZipFile(course.root / "back.zip") as archive:
        assert "Sam Lee_9_assignsubmission_file_/feedback.html" in archive.namelist()


def test_every_version_is_kept_and_the_newest_is_marked(course, tmp_path):
    def hand_in(content, day):
        files = {
            f"all/ada/{FILE}": content,
            "all/ada/timestamp.txt": f"2027-02-0{day} 10:00 UTC".encode(),
        }
        return collect(course, A, zipped(tmp_path, files)).new

    import_roster(course, saved(tmp_path, "id,last_name\nada,Okafor\n"))
    assert [hand_in(*each) for each in [(b"2", 2), (b"3", 3), (b"1", 1), (b"2", 2), (b"3", 3)]] == [
        {"ada"}
    ] * 2 + [set()] * 3
    assert course.folder("submitted", "ada", A, FILE).read_bytes() == b"3"
    assert sorted(
        path.read_bytes() for path in course.state.glob(f"versions/ada/{A}/*/{FILE}")
    ) == [b"1", b"2"]


def test_unsafe_or_useless_archives_are_refused_whole(course, tmp_path, monkeypatch):
    link = zipfile.ZipInfo("ada/link.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    monkeypatch.setattr(arrivals, "MOST_FILES", 3)
    monkeypatch.setattr(arrivals, "MOST_TOTAL_BYTES", 100)
    for files, message in [
        ({"ada/../../x": b""}, "leaves the folder"),
        ({"/x": b""}, "leaves the folder"),
        ({"C:\\x": b""}, "leaves the folder"),
        ({link: b"seed"}, "is a link"),
        (dict.fromkeys("abcd", b""), "more than 3 files"),
        ({"big": b"x" * 101}, "GB"),
    ]:
        with pytest.raises(UserError, match=message):
            collect(course, A, zipped(tmp_path, {f"bo/{FILE}": b"{}"} | files))
    for source in (None, zipped(tmp_path, {"__MACOSX/x": b""})):
        with pytest.raises(UserError, match="Nothing was collected"):
            collect(course, A, source)
    assert course.submitters(A) == []


def test_a_link_in_a_folder_is_not_followed(course, tmp_path):
    (folder := tmp_path / "in/ada").mkdir(parents=True)
    (folder / "notes.txt").touch()
    (folder / FILE).symlink_to(course.notebook("source", A))
    collect(course, A, tmp_path / "in")
    assert [path.name for path in course.folder("submitted", "ada", A).iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("late_percent = 10", "Did you mean 'late_percent_per_day'"),
        ('timezone = "Europe/Londn"', "Did you mean 'Europe/London'"),
        ("late_percent_per_day = 110", "from 0 to 100"),
        ("[due]\n01-least-square = 2027-02-01T10:00:00Z", "Did you mean '01-least-squares'"),
        (f"[due]\n{A} = 2027-02-01", "needs a time zone"),
        (f'[due]\n{A} = "01/02/2027"', "must be a time"),
        (f"[extensions.{A}]\nada = 2027-02-01T10:00:00Z", "no due date"),
        ("due = ", "line 1|end of document"),
    ],
)
def test_a_typo_in_the_policy_is_named(course, text, message):
    saved(course.state, text, "policy.toml")
    with pytest.raises(UserError, match=f"policy.toml.*({message})"):
        read_policy(course)
