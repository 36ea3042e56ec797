import os
import subprocess
import sys

RUN = [sys.executable, "-m", "tenliner", "run"]


def test_keys_sent_to_a_real_window_reach_inkey(x_display, tmp_path):
    (tmp_path / "keys.bas").write_text('1 FOR i=1 TO 6:PAUSE 0:PRINT CODE INKEY$;" ";:NEXT i:PRINT 1/0')
    process = subprocess.Popen(
        [*RUN, tmp_path / "keys.bas", "--text", "--seconds", "60"],
        env=x_display,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    xdotool = ["xdotool", "search", "--sync", "--onlyvisible", "--class", ".", "windowfocus", "--sync"]
    subprocess.run(xdotool, env=x_display, check=True, timeout=30)
    keys = ["a", "a", "B", "quotedbl", "Left", "BackSpace"]
    subprocess.run(["xdotool", "sleep", "1", "key", *keys], env=x_display, check=True)
    assert "6 Number too big, 1:5" in process.stderr.readline()
    # SDL takes this signal as the window's close button.
    process.terminate()
    screen, _ = process.communicate(timeout=30)
    assert screen.splitlines()[0].strip() == "97 97 66 34 8 12"
    assert process.returncode == 1


def test_without_a_sound_device_it_runs_silently(tmp_path):
    (tmp_path / "a.bas").write_text('1 BEEP .1,0:PRINT "done"')
    environment = {**os.environ, "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "none-such"}
    result = subprocess.run(
        [*RUN, tmp_path / "a.bas", "--text", "--seconds", ".4"], env=environment, capture_output=True
    )
    assert (result.returncode, result.stdout[:4]) == (0, b"done")


def test_without_a_display_it_points_to_headless(tmp_path):
    (tmp_path / "a.bas").write_text("1 STOP")
    environment = {**os.environ, "SDL_VIDEODRIVER": "x11", "DISPLAY": ""}
    result = subprocess.run([*RUN, tmp_path / "a.bas"], env=environment, capture_output=True, text=True)
    assert result.returncode == 2
    assert "--headless" in result.stderr


def test_a_real_window_steps_from_a_breakpoint_and_records_its_keys(x_display, tmp_path):
    rows = (
        "PAUSE 0: key$ = INKEY$",
        "n = 1",
        "count",
        "count",
        "n = 9",
        "SUB count",
        "n = n + 1",
        "n = n * 2",
        "END SUB",
    )
    (tmp_path / "a.ten").write_text("\n".join(rows))
    options = ["--break", "2", "--trace", "key$", "--vars", "--seconds", "60"]
    process = subprocess.Popen(
        [*RUN, "a.ten", *options, "--record", "a.keys"], cwd=tmp_path, env=x_display, stdout=subprocess.PIPE, text=True
    )
    focus = ["xdotool", "search", "--sync", "--onlyvisible", "--class", ".", "windowfocus", "--sync"]
    subprocess.run([*focus, "sleep", "1", "key", "k"], env=x_display, check=True, timeout=30)
    assert 'key$ = "k"' in process.stdout.readline()
    # To the first call, over it, into the second, and past its first statement.
    subprocess.run(["xdotool", "sleep", ".5", "key", "--delay", "400", "F7", "F8", "F7", "F7", "F4"], env=x_display)
    process.terminate()
    shown = process.communicate(timeout=30)[0].splitlines()
    assert shown == ["at a.ten:8 in SUB count", "called from a.ten:4", 'key$ = "k"', "n = 5"]
    replay = [*RUN, "a.ten", "--headless", "--keys-from", "a.keys", "--vars"]
    assert b'key$ = "k"' in subprocess.run(replay, cwd=tmp_path, capture_output=True).stdout
