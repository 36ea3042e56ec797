import datetime
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tenliner.games.board import Action, Move
from tenliner.games.flood import FLAGGED, QUESTIONED
from tenliner.games.game import Game
from tenliner.games.options import Setup
from tenliner.games.storage import saves as saves_module
from tenliner.games.storage.folder import DataFolder
from tenliner.games.storage.saves import Saves
from tenliner.games.storage.scores import Leaderboard, Score
from tenliner.games.storage.settings import Preferences, Settings

SAMPLES = Path(__file__).with_name("samples") / "version-1"
EASY = Setup("minefield", (10, 10), 18)
ENTER_SCORES = """
import datetime, os, sys
from tenliner.games.options import Setup
from tenliner.games.storage.folder import DataFolder
from tenliner.games.storage.scores import Leaderboard, Score
if sys.argv[1] == "killed":
    os.fsync = lambda _: os._exit(9)
print(flush=True)
input()
for mines in range(1, 21):
    score = Score(sys.argv[1], Setup("minefield", (10, 10), mines), 5.0, sys.argv[1], datetime.date.today())
    Leaderboard(DataFolder(sys.exit)).enter(score)
"""


def score(seconds, setup=EASY):
    return Score(f"id{seconds}", setup, float(seconds), "PLAYER", datetime.date(2026, 3, 1))


def run_together(*names):
    pipe = subprocess.PIPE
    games = [subprocess.Popen([sys.executable, "-c", ENTER_SCORES, name], stdin=pipe, stdout=pipe) for name in names]
    for game in games:
        game.stdout.readline()
    for game in games:
        game.stdin.write(b"\n")
        game.stdin.close()
    return [game.wait() for game in games]


def load_everything(folder):
    saves = Saves(folder)
    games = [saves.load(listed) for game in ("minefield", "3d") for listed in saves.listed(game)]
    return Preferences(folder).settings, Leaderboard(folder).tables(), games


def test_the_ten_best_are_kept_for_each_table(folder, data_path):
    board = Leaderboard(folder)
    places = [board.enter(score(seconds)) for seconds in (*range(20, 30), 99, 5)]
    assert places == [*range(1, 11), None, 1]
    assert board.enter(score(1, replace(EASY, safe_corners=True))) == 1
    assert board.enter(score(50, replace(EASY, no_guess=True))) == board.enter(score(60, replace(EASY, mines=1))) == 1
    assert [each.seconds for each in Leaderboard(folder).best(EASY)] == [1, 5, *range(20, 28)]
    assert len(list(data_path.glob("scores/*"))) == 12


def test_games_that_finish_together_lose_no_score(folder):
    assert run_together("one", "two") == [0, 0]
    assert [len(scores) for scores in Leaderboard(folder).tables().values()] == [2] * 20


def test_a_kill_during_a_write_loses_no_score(folder, told):
    Leaderboard(folder).enter(earlier := score(9, replace(EASY, mines=1)))
    assert run_together("killed") == [9]
    assert (list(Leaderboard(folder).tables().values()), told) == ([[earlier]], [])


def test_files_of_version_1_open(folder, data_path, told):
    shutil.copytree(SAMPLES, data_path)
    stored, tables, [(flat, _), (solid, view)] = load_everything(folder)
    assert (stored.name, stored.scheme, stored.setup("minefield")) == ("SAMPLE", "Night", EASY)
    assert [(each.name, each.seconds, str(each.date)) for each in tables[EASY]] == [("PLAYER", 42.5, "2026-03-01")]
    assert (flat.board.state((0, 0)), flat.board.state((1, 0)), flat.clock.seconds) == (FLAGGED, QUESTIONED, 12.5)
    assert (solid.setup.size, solid.board.mines.sum(), view["camera"]["yaw"]) == ((6, 6, 3), 8, 1.0)
    assert solid.undo() == Move(Action.UNCOVER, (0, 0, 0))
    assert not told


@pytest.mark.parametrize("damage", [b"", b"\xff\xfe\x00", b"[]", b'{"version": 1}', b"[" * 100_000])
def test_a_damaged_file_is_set_aside_and_never_overwritten(folder, data_path, told, damage):
    for _ in range(2):
        shutil.copytree(SAMPLES, data_path, dirs_exist_ok=True)
        files = list(data_path.rglob("*.json"))
        for file in files:
            file.write_bytes(damage)
        assert load_everything(folder) == (Settings(), {}, [])
    Preferences(folder).change(sound=False)
    assert [file.read_bytes() for file in data_path.rglob("*.damaged-*")] == [damage] * 2 * len(files)
    assert len(told) == 2 * len(files) and all("damaged" in message for message in told)


JUNK = st.sampled_from([None, True, -1, 0, 10**30, 1.5, float("nan"), "", "x", "eJwDAAAAAAE=", [], [[]], [1, 2, 3], {}])


@settings(max_examples=100)
@given(st.data())
def test_no_wrong_value_in_a_file_raises(data_path, data):
    shutil.rmtree(data_path, ignore_errors=True)
    shutil.copytree(SAMPLES, data_path)
    file = data.draw(st.sampled_from(sorted(data_path.rglob("*.json"))))
    holder = record = json.loads(file.read_text())
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], dict | list) and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = data.draw(JUNK)
    file.write_text(text := json.dumps(record))
    load_everything(DataFolder(lambda _: None))
    assert [each.read_text() for each in file.parent.glob(f"{file.name}*")] == [text]


@pytest.mark.parametrize("seconds", ["NaN", "Infinity", "1e999", "-1", "true", '"3"'])
def test_a_time_that_cannot_be_is_damage(folder, data_path, seconds):
    shutil.copytree(SAMPLES, data_path)
    for file in data_path.glob("*/*.json"):
        file.write_text(re.sub(r'"seconds": [\d.]+', f'"seconds": {seconds}', file.read_text()))
    assert load_everything(folder)[1:] == ({}, [])
    assert len(list(data_path.rglob("*.damaged-1"))) == 3


def test_files_are_written_as_version_1_wrote_them(folder, data_path):
    shutil.copytree(SAMPLES, data_path)
    stored, tables, games = load_everything(folder)
    shutil.rmtree(data_path)
    # Builds of zlib pack the same bits differently.
    packed = re.compile(r'"eF5[^"]*"')
    Preferences(folder).change(EASY, name=stored.name, scheme=stored.scheme)
    Leaderboard(folder).enter(tables[EASY][0])
    for game, view in games:
        Saves(folder).keep(game, view)
    for sample in SAMPLES.rglob("*.json"):
        written = data_path / sample.relative_to(SAMPLES)
        assert packed.sub("", written.read_text()) == packed.sub("", sample.read_text())


def test_a_newer_version_is_left_alone(folder, data_path, told):
    data_path.mkdir()
    (data_path / "settings.json").write_text(newer := '{"version": 2}')
    preferences = Preferences(folder)
    preferences.change(sound=False)
    assert (preferences.settings.sound, (data_path / "settings.json").read_text()) == (False, newer)
    assert len(told) == 1 and "newer" in told[0]


def test_scores_last_the_run_in_a_read_only_folder(folder, monkeypatch, told):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    # Permissions do not bind the administrator, who may be running the tests.
    monkeypatch.setattr(os, "replace", refuse)
    board = Leaderboard(folder)
    assert (board.enter(score(7)), board.best(EASY)) == (1, [score(7)])
    assert "permission denied" in told[0]


def test_two_open_games_keep_each_others_settings(folder):
    one, two = Preferences(folder), Preferences(folder)
    one.change(EASY, sound=False)
    two.change(scheme="Night")
    assert Preferences(folder).settings == Settings(sound=False, setups={"minefield": EASY}, scheme="Night")


def test_a_long_game_resumes_whole_with_its_latest_moves_to_undo(folder, monkeypatch):
    monkeypatch.setattr(saves_module, "_TURNS_KEPT", 3)
    game, saves = Game(EASY, 3), Saves(folder)
    game.play(Move(Action.UNCOVER, (5, 5)))
    for x in (*range(10), 0, 1):
        game.play(Move(Action.MARK, (x, 0)))
    saves.keep(game, {})
    resumed, _ = saves.load(saves.listed("minefield")[0])
    for _ in range(3):
        assert (resumed.board.states == game.board.states).all()
        assert (resumed.board.flags_left, resumed.board.safe_left) == (game.board.flags_left, game.board.safe_left)
        assert resumed.undo() == game.undo()
    assert resumed.undo() is None
