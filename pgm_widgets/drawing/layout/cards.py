"""The size of a node's card, which the live editor and every picture share.

`python scripts/protocol.py` writes every number named here into the page's code and style.
"""

from collections.abc import Collection

import numpy as np

from ...core.arrays import Floats
from ...models.dynamic.template import in_time
from ...models.model import Model

CARD_WIDTH = 168
HEADER_HEIGHT = 28
BOTTOM_PADDING = 6
CORNER_RADIUS = 8
HEXAGON_TIP = 12
# A card with more than MOST_ROWS states shows the most probable few, and one row for the rest.
MOST_ROWS = 24
SUMMARY_ROWS = 12
# With more than MOST_TALL_ROWS states, the rows are dense.
MOST_TALL_ROWS = 8
ROW_HEIGHT = 20
DENSE_ROW_HEIGHT = 15
# A number has no states. Its card has two lines of text, a plot, and the labels of its axis.
READING_HEIGHT = 16
PLOT_HEIGHT = 38
TICKS_HEIGHT = 13
# A node in time has a band over its bars.
BAND_HEIGHT = 44


def row_height(state_count: int) -> int:
    return ROW_HEIGHT if state_count <= MOST_TALL_ROWS else DENSE_ROW_HEIGHT


def card_height(state_count: int, collapsed: bool = False, banded: bool = False) -> int:
    if collapsed:
        return HEADER_HEIGHT
    if not state_count:
        return HEADER_HEIGHT + 2 * READING_HEIGHT + PLOT_HEIGHT + TICKS_HEIGHT + BOTTOM_PADDING
    rows = state_count if state_count <= MOST_ROWS else SUMMARY_ROWS
    return HEADER_HEIGHT + banded * BAND_HEIGHT + rows * row_height(state_count) + BOTTOM_PADDING


def card_sizes(model: Model, collapsed: Collection[str] = ()) -> Floats:
    """A row of (width, height) for each variable."""
    small, domain = set(collapsed), model.domain
    sizes = np.full((len(domain), 2), float(CARD_WIDTH))
    flags = (map(names.__contains__, domain.names) for names in (small, set(in_time(model))))
    sizes[:, 1] = list(map(card_height, domain.sizes, *flags))
    return sizes
