"""Full disks, signals and damaged caches, with real processes."""

import io
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

from credal_engine import InputError, load_model
from credal_engine.core.atomic import FileChanged, FileVersion, atomic_write
from tests.support import ROOT, SAMPLES

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and signals")
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}


def limit_files_to(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_does_not_fit_is_a_failure_in_one_line(credal, unbuffered):
    credal("train", SAMPLES / "plant_clinic.csv", "-o", "m.credal")
    command = ["predict", "m.credal", SAMPLES / "plant_clinic.csv"]
    assert len(credal(*command).out) > 10_000
    with open("out.csv", "wb") as out:  # noqa: PTH123
        done = subprocess.run(
            [sys.executable, "-m", "credal_engine.cli", *command],
            env={**ENVIRONMENT, "PYTHONUNBUFFERED": unbuffered},
            preexec_fn=limit_files_to(10_000),
            stdout=out,
            stderr=subprocess.PIPE,
            text=True,
        )
    assert done.returncode == 2
    assert done.stderr == "credal: the output is incomplete: File too large\n"


STUCK_WRITER = """
import hashlib, sys
from credal_engine.cli.processes import Stopped, stop_on_signals
from credal_engine.core.atomic import atomic_write
stop_on_signals()
try:
    with atomic_write("out.csv"):
        print(flush=True)
        {}
except Stopped as stop:
    sys.exit(stop.status)
"""


@posix
@pytest.mark.parametrize(
    ("number", "work"),
    [
        (signal.SIGTERM, "sys.stdin.read()"),
        # Like a kernel, this releases the GIL and looks for no signal.
        (signal.SIGINT, "hashlib.pbkdf2_hmac('sha256', b'a', b'b', 2_000_000_000)"),
    ],
)
def test_a_signal_ends_any_work_and_leaves_the_old_file(tmp_path, number, work):
    (tmp_path / "out.csv").write_text("old")
    with subprocess.Popen(
        [sys.executable, "-c", STUCK_WRITER.format(work)],
        cwd=tmp_path,
        env=ENVIRONMENT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        time.sleep(0.2)
        assert len(list(tmp_path.iterdir())) == 2
        process.send_signal(number)
        try:
            assert process.wait(30) == 128 + number
        finally:
            process.kill()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.csv", "old")]


def test_a_damaged_or_full_cache_only_means_compiling_again(tmp_path, monkeypatch):
    from numba.core.caching import IndexDataCacheFile

    from credal_engine.core.kernels import kernel

    source, names = tmp_path / "triple.py", {"__name__": "builtins"}
    source.write_text("def triple(x):\n    return 3 * x\n")
    exec(compile(source.read_text(), str(source), "exec"), names)
    assert kernel(names["triple"])(1) == 3
    damages = [lambda sound: sound[:30], lambda sound: sound[:1024] + bytes(1024) + sound[2048:]]
    for suffix, damage in (("nbc", damages[0]), ("nbi", damages[0]), ("nbc", damages[1])):
        (cached,) = tmp_path.rglob(f"*.{suffix}")
        cached.write_bytes(damage(cached.read_bytes()))
        anew = kernel(names["triple"])
        assert anew(2) == 6 and not anew.stats.cache_hits
        healed = kernel(names["triple"])
        assert healed(2) == 6 and healed.stats.cache_hits

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full)
    assert kernel(names["triple"])(0.5) == 1.5


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/fixtures").rglob("*.credal")), ids=lambda path: path.stem
)
def test_a_model_whose_numbers_are_not_numbers_is_refused(path, tmp_path):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    one_of_each = {name.rsplit("/")[-1]: name for name in entries if name.endswith(".npy")}
    for name in one_of_each.values():
        array, stream = np.load(io.BytesIO(entries[name])), io.BytesIO()
        if array.dtype.kind != "f" or np.isnan(array).all():
            continue
        np.save(stream, np.full_like(array, np.nan))
        with zipfile.ZipFile(tmp_path / "m.credal", "w") as archive:
            for entry, content in (entries | {name: stream.getvalue()}).items():
                archive.writestr(entry, content)
        with pytest.raises(InputError, match="damaged"):
            load_model(tmp_path / "m.credal")
            pytest.fail(name)
    assert load_model(path).features


def test_a_cached_kernel_follows_an_update_of_the_kernel_that_it_calls(tmp_path):
    from credal_engine.core.kernels import kernel

    def compiled(name, text, **names):
        (source := tmp_path / f"{name}.py").write_text(text)
        exec(compile(text, str(source), "exec"), names := {"__name__": "builtins", **names})
        return kernel(names[name])

    for value in (1, 22):
        inner = compiled("inner", f"def inner():\n    return {value}\n")
        assert compiled("outer", "def outer():\n    return inner()\n", inner=inner)() == value


def test_a_file_that_another_program_holds_is_refused_before_any_work(credal, monkeypatch):
    Path("out.csv").write_text("old")
    opening = Path.open

    def as_on_windows(path, mode="r", *more, **named):
        if path.name == "out.csv" and mode != "r":
            raise PermissionError(13, "Permission denied")
        return opening(path, mode, *more, **named)

    monkeypatch.setattr(Path, "open", as_on_windows)
    assert "open in another program" in credal("evaluate", "absent.csv", "-o", "out.csv").refusal


WRITER = """
import sys
from credal_engine.core.atomic import atomic_write
with atomic_write(sys.argv[1]) as stream:
    stream.write(b"new")
    print(flush=True)
    sys.stdin.read()
"""


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, None])
def test_a_draft_is_private_and_is_cleared_away_only_once_its_writer_is_dead(mode, tmp_path):
    def start():
        command, pipe = [sys.executable, "-c", WRITER, path], subprocess.PIPE
        process = subprocess.Popen(command, env=ENVIRONMENT, stdin=pipe, stdout=pipe, umask=0o022)
        process.stdout.readline()
        return process

    path = tmp_path / "out.csv"
    if mode:
        path.touch()
        path.chmod(mode)
    with start() as live:
        (draft,) = tmp_path.glob("*.part")
        with start() as killed:
            killed.kill()
        assert [each.stat().st_mode & 0o777 for each in tmp_path.glob("*.part")] == [0o600] * 2
        os.utime(draft, (0, 0))
        with atomic_write(tmp_path / "other.csv"):
            pass
        assert list(tmp_path.glob("*.part")) == [draft]
    assert live.returncode == 0 and path.read_bytes() == b"new"
    assert path.stat().st_mode & 0o777 == (mode or 0o644)


def test_a_draft_from_elsewhere_is_left_for_a_day(tmp_path):
    old = [tmp_path / f".credal-{writer}{'a' * 12}.part" for writer in ("", "00000000-1-")]
    recent, foreign = tmp_path / f".credal-{'b' * 12}.part", tmp_path / ".credal-mine.part"
    for path in (*old, recent, foreign):
        path.touch()
        os.utime(path, (0, time.time() - (3_600 if path is recent else 90_000)))
    with atomic_write(tmp_path / "out.csv"):
        pass
    assert set(tmp_path.glob("*.part")) == {recent, foreign}


def test_a_file_that_changes_even_while_its_draft_is_written_is_kept(tmp_path):
    (path := tmp_path / "work").write_text("one")
    version = FileVersion.of(path)
    for text in (b"two", b"six"):
        with atomic_write(path, version) as stream:
            stream.write(text)
    with pytest.raises(FileChanged), atomic_write(path, version):
        path.write_text("ten")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["ten"]
