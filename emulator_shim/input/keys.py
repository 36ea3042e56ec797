"""The Spectrum's forty keys and the joystick's five, and which of them type each character."""

CAPS = "CAPS"
SYMBOL = "SYMBOL"

# There is one half-row for each of the address lines 8 to 15. Its keys are listed from the outside inwards.
HALF_ROWS = (
    (CAPS, *"zxcv"),
    tuple("asdfg"),
    tuple("qwert"),
    tuple("12345"),
    tuple("09876"),
    tuple("poiuy"),
    ("ENTER", *"lkjh"),
    ("SPACE", SYMBOL, *"mnb"),
)
POSITIONS = {key: (row, bit) for row, keys in enumerate(HALF_ROWS) for bit, key in enumerate(keys)}
# These are the bits at the Kempston port.
JOYSTICK = {"JOY_RIGHT": 1, "JOY_LEFT": 2, "JOY_DOWN": 4, "JOY_UP": 8, "JOY_FIRE": 16}

# A chord is keys that are held together, with the main key last.
Chord = tuple[str, ...]
BREAK: Chord = (CAPS, "SPACE")

WITH_SYMBOL = dict(zip("!@#$%&'()_<>;\"^-+=:£?/*,.↑`", "1234567890rtophjklzxcvbnmhx", strict=True))
_EXTENDED = dict(zip("[]~|\\{}©", "yuasdfgp", strict=True))
WITH_CAPS = {"EDIT": "1", "CAPSLOCK": "2", "LEFT": "5", "DOWN": "6", "UP": "7", "RIGHT": "8", "GRAPHICS": "9"}
WITH_CAPS |= {"DELETE": "0", "BACKSPACE": "0", "BREAK": "SPACE", "EXTEND": SYMBOL}

KEY_NAMES = ("ENTER", "SPACE", CAPS, SYMBOL, *WITH_CAPS, *JOYSTICK)


def is_joystick_port(port: int) -> bool:
    return port & 0x21 == 1


def typed(chord: Chord) -> Chord:
    """Returns a chord without its joystick keys."""
    return tuple(key for key in chord if key not in JOYSTICK)


def chords_for(key: str) -> tuple[Chord, ...]:
    """Returns the chords to press in turn for a character or a key's name, or nothing if there is no such key."""
    name = key.upper() if len(key) > 1 else key
    if name == " ":
        name = "SPACE"
    if name in POSITIONS or name in JOYSTICK:
        return ((name,),)
    if name.isascii() and name.lower() in POSITIONS:
        return ((CAPS, name.lower()),)
    if name in WITH_CAPS:
        return ((CAPS, WITH_CAPS[name]),)
    if name in WITH_SYMBOL:
        return ((SYMBOL, WITH_SYMBOL[name]),)
    if name in _EXTENDED:
        return (CAPS, SYMBOL), (SYMBOL, _EXTENDED[name])
    return ()
