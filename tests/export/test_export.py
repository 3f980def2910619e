import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mlab
from mlab.cli import main
from mlab.core.view import View
from mlab.core.words import strict
from tests.support import assert_same, csv_rows, noisy, printed_by

LABELS = ["=1+1", "<b>x & y", 'it\'s "so", ok', '"""\\n{0}\0\x1b', "@sum"]


@pytest.fixture
def awkward():
    x, y = noisy(0, 20, 5)
    table = pd.DataFrame(
        {"=a": x[:, 0], "<i>é": x[:, 1], "+c": np.array(LABELS, object)[y]}
    )
    return mlab.Run("knn", table, k=1)


def test_text_stays_text_in_a_spreadsheet(awkward, tmp_path):
    awkward.export(path := tmp_path / "é.csv")
    names, *rows = csv_rows(path)
    assert names == ["'=a", "<i>é", "'+c", "prediction"]
    assert [row[3] for row in rows[:5]] == ["'=1+1", *LABELS[1:4], "'@sum"]
    assert_same(np.array([row[:2] for row in rows], float), awkward.data.x)


def test_an_exported_table_opens_as_the_same_points(tmp_path):
    x, y = noisy(0, 20)
    run = (
        mlab.Run("svm", (x, np.array(["=1+1", "-b"])[y]))
        .finish()
        .export(tmp_path / "a.csv")
    )
    twin = mlab.Run("svm", tmp_path / "a.csv").finish()
    assert_same((twin.results, twin.data.classes), (run.results, run.data.classes))


def test_text_stays_text_in_a_script_and_in_svg(awkward, qapp, tmp_path):
    awkward.export(tmp_path / "é.py").export(tmp_path / "é.svg")
    assert printed_by(tmp_path / "é.py") == strict(awkward.results)
    words = "".join(ElementTree.parse(tmp_path / "é.svg").getroot().itertext())
    assert all(text in words for text in (*LABELS[:3], "<i>é"))


def test_the_history_has_each_iteration_and_what_was_edited(tmp_path):
    run = (
        mlab.Run("svm", noisy(0, 30))
        .step(3)
        .set(C=5)
        .finish()
        .export(tmp_path / "a.csv")
    )
    history = pd.read_csv(tmp_path / "a.history.csv")
    assert history["C"].tolist() == [1] * 3 + [5] * (run.iteration - 2)
    for row in (2, run.iteration):
        assert history["dual"][row] == pytest.approx(
            run.seek(row).results["dual"], 1e-14
        )


@pytest.mark.parametrize("lab", ["svm", "attacks"])
def test_a_script_runs_where_mlab_and_qt_cannot_be_imported(tmp_path, lab):
    run = mlab.Run(lab, noisy(0, 500) if lab == "svm" else None).finish()
    run.export(script := tmp_path / "mon é.py")
    for blocked in ("mlab", "PySide6", "pandas"):
        (tmp_path / f"{blocked}.py").write_text("raise ImportError")
    printed = subprocess.check_output([sys.executable, script], cwd=tmp_path.parent)
    assert json.loads(printed) == strict(run.results)
    checked = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--select=F821,F811",
        script,
    ]
    if shutil.which("ruff", path=sys.prefix + "/bin"):
        subprocess.run(checked, check=True)


def test_a_script_is_the_labs_own_source(tmp_path):
    import inspect

    from mlab.ml.svm.machine import balanced

    mlab.Run("svm").export(tmp_path / "a.py")
    assert inspect.getsource(balanced) in (tmp_path / "a.py").read_text("utf-8")


@pytest.mark.parametrize("size", [(400, 300), (3000, 1000), (500, 900)])
@pytest.mark.parametrize("suffix", ["png", "gif"])
def test_regions_are_painted_on_their_own_side(qapp, tmp_path, size, suffix):
    if suffix == "gif" and size[0] > 1000:
        size = 1500, 500
    run = mlab.Run(
        "svm", ([[-1, -0.1], [1, 0.1]], [0, 1]), C=0.02
    ).finish()  # faint tints
    view = View((-3, 3), (-3, 3), 100, 100)
    run.export(path := tmp_path / f"a.{suffix}", size=size, plots=False, view=view)
    with Image.open(path) as image:
        image.seek(getattr(image, "n_frames", 1) - 1)
        assert image.size == size
        left, right = (
            image.convert("RGB").getpixel((size[0] * f, size[1] // 4))
            for f in (0.3, 0.7)
        )
    assert left[2] > left[0] and right[0] > right[2]  # blue, then orange


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs ffmpeg")
def test_mp4(qapp, tmp_path):
    mlab.Run("perceptron").step(2).export(
        path := tmp_path / "-é:a.mp4", size=(321, 241)
    )
    probe = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", f"file:{path}"]
    (stream,) = json.loads(subprocess.check_output(probe))["streams"]
    assert (stream["width"], stream["height"], stream["pix_fmt"]) == (
        322,
        242,
        "yuv420p",
    )
    assert float(stream["duration"]) > 1


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_without_a_working_ffmpeg(qapp, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(mlab.InputError, match="needs the program ffmpeg"):
        mlab.Run("knn").export(tmp_path / "a.mp4")
    (tool := tmp_path / "ffmpeg").write_text("#!/bin/sh\necho no encoder >&2; exit 1\n")
    tool.chmod(0o755)
    with pytest.raises(mlab.InputError, match="ffmpeg failed: no encoder"):
        mlab.Run("knn").export(tmp_path / "a.mp4")
    assert list(tmp_path.iterdir()) == [tool]


@pytest.mark.parametrize("name", ["a.gif", "a.csv"])
def test_a_cancelled_export_leaves_the_old_file(qapp, tmp_path, name):
    (path := tmp_path / name).write_text("old")
    with pytest.raises(ZeroDivisionError):
        mlab.Run("svm").finish().export(path, progress=lambda share: 1 / (share < 0.3))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_everything_from_the_command_line_with_no_display(tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    (table := tmp_path / "é.csv").write_text(
        "a;b;kind\n0,5;1;x\n2,5;;y\n3;1,5;y\n1;0;x\n"
    )
    outs = [
        tmp_path / f"学.{s}" for s in ("png", "svg", "pdf", "gif", "csv", "py", "mlab")
    ]
    words = [sys.executable, "-m", "mlab", "run", "svm", "--data", table, "--json"]
    done = subprocess.run(
        [*words, *(f"--out={o}" for o in outs)], capture_output=True, check=True
    )
    assert (
        done.stderr.decode().strip()
        == "Using x=a, y=b, label=kind; 1 row with missing values left out."
    )
    assert all(out.stat().st_size > 50 for out in outs)
    assert json.loads(done.stdout)["results"] == strict(mlab.load(outs[-1]).results)


def test_a_window_can_follow_an_export(tmp_path):
    code = (
        "import mlab, sys\n"
        "run = mlab.Run('knn').export(sys.argv[1]).export(sys.argv[1])\n"
        "window = mlab.show(run, block=False)\n"
        "assert window.results and window.grab().width() > 100"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.png"], check=True)


def test_a_saved_run_goes_on_from_the_command_line(tmp_path, capsys):
    path = str(tmp_path / "a.mlab")
    assert main(["run", "svm", "--steps", "2", "--out", path]) == 0
    capsys.readouterr()
    assert main(["run", path, "--steps", "3", "--set", "C=0.1", "--json"]) == 0
    expected = mlab.Run("svm").step(2).set(C=0.1).step(3)
    assert json.loads(capsys.readouterr().out)["results"] == strict(expected.results)


def test_inspect(tmp_path, capsys):
    (table := tmp_path / "t.csv").write_text(
        ",a,kind\n0,1.5,x\n1,NA,y\n2,2.5,x\n3,2,y\n"
    )
    assert main(["inspect", str(table), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {
        "rows": 4,
        "label": "kind",
        "columns": [
            {
                "name": "a",
                "kind": "number",
                "missing": 1,
                "mean": 2,
                "values": {"1.5": 1, "2": 1, "2.5": 1},
            },
            {
                "name": "kind",
                "kind": "text",
                "missing": 0,
                "mean": None,
                "values": {"x": 2, "y": 2},
            },
        ],
    }
    assert main(["inspect", str(table)]) == 0
    assert "label; x (2), y (2)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run svm --out a.bmp", "must end in one of"),
        ("run svm --out nowhere/a.png", "folder does not exist"),
        ("run svm --data t.csv --out t.csv", "which is the data"),
        ("run svm --data t.csv --out mine.py", "would overwrite mine.npz"),
        ("run svm --out a.png --size 5x5", "from 16"),
        ("run svm --data gone.csv", "No such file"),
        ("run svm --data mons", "Did you mean 'moons'"),
        ("run gd --data t.csv", "takes no data"),
        ("run t.csv", "Name a lab first"),
        ("run gone.mlab", "No such file"),
        ("inspect .", "not a file"),
        ("gone.csv", "no file gone.csv"),
    ],
)
def test_bad_input(qapp, tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    for name in ("t.csv", "mine.npz"):
        (tmp_path / name).write_text("a,b,c\n1.5,2,x\n2.5,3,y\n")
    assert main(words.split()) == 2
    out, err = capsys.readouterr()
    assert not out and cause in err and err.count("\n") == 1
    assert len(list(tmp_path.iterdir())) == 2
