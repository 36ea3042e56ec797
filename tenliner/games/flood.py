"""The states of a cell, and the loops that open cells. They are written so that numba can compile them too."""

from typing import Any

# The states that a click or a flood may open come first.
COVERED, QUESTIONED, FLAGGED, OPEN, EXPLODED, OUTSIDE = range(6)

# A numpy array when compiled; otherwise a memoryview of one, which Python indexes several times faster.
Buffer = Any


def flood(states: Buffer, numbers: Buffer, steps: Buffer, opened: Buffer, start: int, count: int) -> int:
    """Opens a safe cell and all that its zeros lead to. Adds them to the `count` in `opened`; returns the total."""
    states[start] = OPEN
    opened[count] = start
    done = count
    count += 1
    while done < count:
        cell = opened[done]
        done += 1
        if numbers[cell] == 0:
            for step in steps:
                if states[cell + step] <= QUESTIONED:
                    states[cell + step] = OPEN
                    opened[count] = cell + step
                    count += 1
    return count


def open_zeros(states: Buffer, numbers: Buffer, steps: Buffer, opened: Buffer) -> int:
    """Opens every covered zero, and returns how many clicks that takes."""
    clicks = 0
    for cell in range(len(states)):
        if states[cell] == COVERED and numbers[cell] == 0:
            flood(states, numbers, steps, opened, cell, 0)
            clicks += 1
    return clicks
