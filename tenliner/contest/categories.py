"""The contest's categories."""

import re
from dataclasses import dataclass

from tenliner.basic.errors import TenlinerError

MAX_LINES = 10


@dataclass(frozen=True)
class Category:
    name: str
    limit: int
    may_load: bool = False


CATEGORIES = (
    Category("PUR-80", 80),
    Category("PUR-120", 120),
    Category("EXTREME-256", 256),
    Category("SCHAU", 256),
    Category("PLUS", 256, may_load=True),
)


def find_category(name: str) -> Category:
    """The category of this name, in any case, with or without its hyphen, in English or German."""
    wanted = re.sub("[-_ ]", "", name.upper()).replace("EXTREM256", "EXTREME256")
    for category in CATEGORIES:
        if category.name.replace("-", "") == wanted:
            return category
    raise TenlinerError(f"{name!r} is not a category; choose from {', '.join(each.name for each in CATEGORIES)}")


# The categories after these allow no more characters.
GROWING_CATEGORIES = CATEGORIES[:3]


def smallest_category(longest_line: int) -> Category:
    return next((each for each in GROWING_CATEGORIES if longest_line <= each.limit), GROWING_CATEGORIES[-1])
