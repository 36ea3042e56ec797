"""The page as a visitor uses it, in Chromium."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support.pages import advance, load, load_stopped, screen_words, state_in_page

PHONE = {"viewport": {"width": 390, "height": 700}, "device_scale_factor": 3, "has_touch": True, "is_mobile": True}
# This prints the code of every key.
ECHO = """
DO
  PAUSE 0
  PRINT PEEK 23560; " ";
LOOP
"""
# This looks at the keyboard only once a second.
SLOW_GAME = """
ABOUT controls "Arrows move, A fires, Enter ends."
DO
  BEEP 1, 0
  IF INKEY$ <> "" THEN PRINT CODE INKEY$; " ";
LOOP
"""
JOYSTICK = """
DO
  PRINT AT 0, 0; IN 31; "  "
LOOP
"""
TONE = "DO\nBEEP 10, 9\nLOOP"
HOSTILE = '</script><script>window.hacked=1</script><img src=x onerror="hacked=1"><!-- $script &amp; "\' {{ ü'


def test_the_page_makes_no_request_and_saves_the_tape_that_build_writes(new_tab, cli):
    Path("game.ten").write_text('ABOUT title "Hello"\nABOUT author "A. Tester"\nABOUT controls "None."\nPRINT "hi"')
    cli("build", "game.ten", "-o", "my game.html")
    cli("build", "game.ten")
    address = Path("my game.html").resolve().as_uri()
    tab = new_tab(offline=True)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    load(tab, address).wait_for_function("player.machine.frame > 5")
    assert screen_words(tab)[0] == "hi"
    assert requests == [address]
    assert tab.inner_text("header").split() == ["Hello", "by", "A.", "Tester", "·", "ZX", "Spectrum", "48K"]
    assert tab.locator("tbody td").all_inner_texts()[1:] == ['PRINT "hi"', "8"]
    with tab.expect_download() as download:
        tab.get_by_text("Save the tape").click()
    assert download.value.suggested_filename == "my game.tap"
    assert download.value.path().read_bytes() == Path("game.tap").read_bytes()


def test_the_authors_text_stays_text(new_tab, page_file):
    facts = dict.fromkeys(("title", "author", "category", "description", "controls"), HOSTILE)
    tab = load_stopped(new_tab(), page_file('PRINT "</script><!--<b>"', facts))
    advance(tab, 5)
    assert screen_words(tab)[0] == "</script><!--<b>"
    assert tab.title() == HOSTILE
    assert tab.inner_text("main").count(HOSTILE) == len(facts)
    assert "</script><!--<b>" in tab.inner_text("table")
    assert tab.evaluate("[window.hacked, document.images.length, document.scripts.length]") == [None, 0, 2]


def test_keys_go_by_their_labels_and_the_browser_keeps_its_shortcuts(new_tab, page_file):
    tab = load_stopped(new_tab(), page_file(ECHO))
    for key in ("a", "Shift+A", "Shift+Digit4", "Control+c", "Escape", "Backspace", "ArrowLeft", "Tab", "Space"):
        tab.keyboard.press(key)
    # These are the keys of a Russian and of a French keyboard.
    for key, code in (("й", "KeyQ"), ("é", "Digit2"), ("a", "KeyQ")):
        for kind in ("keydown", "keyup"):
            tab.dispatch_event("canvas", kind, {"key": key, "code": code})
    advance(tab, 200)
    assert screen_words(tab) == ["97", "65", "36", "12", "8", "14", "32", "113", "50", "97"]
    assert tab.evaluate("scrollY") == 0


def test_a_phone_has_the_games_keys_and_a_short_tap_waits_until_it_is_read(new_tab, page_file):
    tab = load_stopped(new_tab(**PHONE), page_file(SLOW_GAME))
    buttons = tab.locator("#keys button")
    assert buttons.all_inner_texts() == ["↑", "←", "→", "↓", "A", "ENTER"]
    advance(tab, 10)
    for name in ("A", "LEFT", "ENTER"):
        tab.get_by_role("button", name=name, exact=True).tap()
    advance(tab, 200)
    assert screen_words(tab) == ["97", "8", "13"]


def test_the_whole_keyboard_has_shifts_that_last_for_one_key_and_fits_a_phone_either_way(new_tab, page_file):
    tab = load_stopped(new_tab(**PHONE), page_file(ECHO))
    tab.get_by_role("button", name="Keyboard").tap()
    advance(tab, 5)
    assert "".join(tab.locator(".half").first.locator("button").all_inner_texts()) == "12345QWERTASDFGCAPSZXCV"
    for key in ("CAPS", "h", "h", "SYMBOL", "p", "CAPS", "SYMBOL"):
        tab.tap(f'[data-key="{key}"]')
    advance(tab, 100)
    assert screen_words(tab) == ["72", "104", "34", "14"]
    outside = """() => [...document.querySelectorAll("#stage button, canvas")].filter((element) => {
        const box = element.getBoundingClientRect();
        return box.left < 0 || box.top < 0 || box.right > screen.width || box.bottom > screen.height;
    }).length"""
    for width, height in ((320, 560), (740, 340)):
        tab.set_viewport_size({"width": width, "height": height})
        tab.wait_for_function(f"({outside})() === 0", polling=20, timeout=10_000)
        assert tab.locator("#keys button").count() == 40


def test_the_whole_keyboard_comes_by_itself_while_an_input_wants_text(new_tab, page_file):
    tab = load_stopped(new_tab(**PHONE), page_file('INPUT name$\nREPEAT\nUNTIL INKEY$ = "o" OR INKEY$ = "p"'))
    advance(tab, 20)
    assert tab.locator("#keys button").count() == 40
    tab.tap('[data-key="ENTER"]')
    advance(tab, 20)
    assert tab.locator("#keys button").all_inner_texts() == ["O", "P"]


def test_a_gamepad_the_arrows_and_the_touch_pad_work_the_joystick(new_tab, page_file):
    tab = load_stopped(new_tab(**PHONE), page_file(JOYSTICK))

    def port():
        advance(tab, 30)
        return int(screen_words(tab)[0])

    def set_pad(axes, pressed):
        pad = {"mapping": "standard", "axes": axes, "buttons": [{"pressed": index in pressed} for index in range(16)]}
        tab.evaluate("(pad) => { navigator.getGamepads = () => [null, pad]; }", pad)

    set_pad([-0.9, 0.2], [0, 12])
    assert port() == 2 + 8 + 16
    set_pad([0, 0], [])
    assert port() == 0
    tab.keyboard.down("ArrowDown")
    assert port() == 4
    tab.evaluate("dispatchEvent(new Event('blur'))")
    assert port() == 0
    tab.hover('[data-key="JOY_RIGHT"]')
    tab.mouse.down()
    assert port() == 1
    tab.hover('[data-key="JOY_UP"]')
    assert port() == 8
    tab.mouse.up()
    assert port() == 0


def test_restart_starts_afresh_and_a_hidden_tab_stands_still(new_tab, page_file):
    tab = load_stopped(new_tab(), page_file(ECHO), seed=3)
    advance(tab, 19)
    fresh = state_in_page(tab)
    tab.keyboard.press("x")
    advance(tab, 20)
    tab.get_by_role("button", name="Restart").click()
    advance(tab, 20)
    assert state_in_page(tab) == fresh
    tab.keyboard.press("Space")
    advance(tab, 20)
    assert screen_words(tab) == ["32"]
    hide = """(hidden) => {
        Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
        turn(5000);
        return player.machine.frame;
    }"""
    assert tab.evaluate(hide, True) == 40
    assert tab.evaluate(hide, False) == 41


def test_each_frames_sound_starts_where_the_last_ended_though_the_clocks_drift(new_tab, page_file):
    tab = new_tab()
    # This browser has no worklets, and a sound card that is 0.1% fast. It notes what is queued.
    tab.add_init_script("""
        window.queued = [];
        Object.defineProperties(BaseAudioContext.prototype, {
            audioWorklet: { value: undefined },
            currentTime: { get: () => performance.now() * 0.001001 },
            state: { value: "running" },
        });
        AudioBufferSourceNode.prototype.start = function (time) {
            queued.push([time, this.buffer.duration, time - this.context.currentTime]);
        };
    """)
    load_stopped(tab, page_file(TONE)).keyboard.press("x")
    advance(tab, 1000)
    queued = tab.evaluate("queued")
    assert len(queued) == 1000
    assert all(start + length == pytest.approx(after[0], abs=1e-9) for (start, length, _), after in pairwise(queued))
    # Without steering, the queue would have shrunk to 0.06 s by now.
    assert 0.065 < queued[-1][2] < 0.09


def test_a_beep_is_heard_at_its_pitch_until_it_is_muted(new_tab, page_file):
    tab = new_tab()
    # This listens to what goes to the loudspeaker.
    tab.add_init_script("""
        const { connect } = AudioNode.prototype;
        AudioNode.prototype.connect = function (target) {
            if (target === this.context.destination) {
                window.analyser = connect.call(this, new AnalyserNode(this.context, { smoothingTimeConstant: 0 }));
            }
            return connect.call(this, target);
        };
        window.loudestPitch = () => {
            const levels = new Uint8Array(analyser.frequencyBinCount);
            analyser.maxDecibels = 0;
            analyser.getByteFrequencyData(levels);
            return (levels.indexOf(Math.max(...levels)) * analyser.context.sampleRate) / analyser.fftSize;
        };
    """)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    load(tab, page_file(TONE)).keyboard.press("x")
    for expected in (440, 0, 440):
        tab.wait_for_function(f"Math.abs(loudestPitch() - {expected}) < 25", polling=50)
        tab.get_by_role("button", name="Mute").click()
    assert len(requests) == 1


def test_it_plays_in_another_sites_iframe_with_sharp_pixels_and_goes_full_screen(new_tab, page_file, tmp_path):
    page_file(ECHO)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        frame_tag = f'<iframe src="http://127.0.0.1:{server.server_port}/index.html" width="700" height="600"'
        (tmp_path / "host.html").write_text(f'{frame_tag} sandbox="allow-scripts" allow="fullscreen *"></iframe>')
        tab = new_tab(viewport={"width": 1200, "height": 800}, device_scale_factor=1.25)
        tab.goto((tmp_path / "host.html").as_uri())
        server.shutdown()
    frame = tab.frames[1]
    frame.wait_for_function("window.player?.machine.frame > 5")
    frame.click("canvas")
    tab.keyboard.press("k")
    frame.wait_for_function(f"player.machine.frame > {frame.evaluate('player.machine.frame') + 10}")
    assert screen_words(frame) == ["107"]
    scale = """(() => {
        const canvas = document.querySelector("canvas");
        return (canvas.getBoundingClientRect().width * devicePixelRatio) / canvas.width;
    })()"""
    in_frame = frame.evaluate(scale)
    assert in_frame == pytest.approx(round(in_frame), abs=0.001)
    frame.get_by_role("button", name="Full screen").click()
    frame.wait_for_function(f"document.fullscreenElement && {scale} > {in_frame + 0.9}")
