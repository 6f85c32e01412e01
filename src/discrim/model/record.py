"""What a model remembers of its making: how good it proved, and what its cases were like."""

from statistics import NormalDist
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from discrim.arrays import Index, Vector
from discrim.features import ARRAYS

Share = Annotated[float, Meta(ge=0, le=1)]


class CardFigures(Struct, frozen=True, forbid_unknown_fields=True):
    """A scorecard's Gini with its 95% interval, and what its cut-off accepted."""

    gini: float
    low: float
    high: float
    ks: Share
    training_gini: float
    approval_rate: Share
    bad_rate: Share | None


class Validated(Struct, frozen=True, forbid_unknown_fields=True):
    """Accuracy with its 95% interval, beside the share of the largest group.

    `outcomes` are the shares of the cases by actual group and choice, with the unscored last.
    A rule for two groups that is no card has its `gini`, with the standard error.
    """

    stage: str
    accuracy: Share
    low: Share
    high: Share
    baseline: Share
    better_than_chance: bool
    card: CardFigures | None = None
    outcomes: tuple[tuple[Share, ...], ...] = ()
    gini: tuple[float, float] | None = None

    @property
    def cases(self) -> float | None:
        """How many independent ones were tested. The far end of Wilson's interval gives that."""
        end = self.low if self.accuracy > 0.5 else self.high
        z, gap = NormalDist().inv_cdf(0.975), self.accuracy - end
        return z**2 * end * (1 - end) / gap**2 if gap else None


class Assigned(Struct, frozen=True, forbid_unknown_fields=True):
    """What the rule made of the training file's cases.

    The shares in each range of the `score`, and in each of the `groups` with the unscored last;
    and the `means` of the scored cases' features, less the rule's origin.
    """

    score: tuple[float, ...]
    groups: tuple[float, ...]
    means: tuple[float, ...]


class Training(Struct, frozen=True, forbid_unknown_fields=True):
    """The training file's cases, as informative as this many independent `cases`.

    The `fingerprint` is a checksum of all their values. If the rule leaves incomplete cases
    unscored, `filled` is what it makes of them all once blanks are filled in.
    """

    cases: Annotated[float, Meta(gt=0)]
    fingerprint: int
    assigned: Assigned
    filled: Assigned | None = None


class Profile(Struct, frozen=True, forbid_unknown_fields=True):
    """Each group's share of the training cases, and its `means` of the schema's `items`.

    A mean of so few cases that it might give one of them away is None.
    """

    shares: tuple[Share, ...]
    means: tuple[tuple[float | None, ...], ...]


class Spread(Struct, frozen=True, forbid_unknown_fields=True):
    """The training range, rounded outward, and the share in each bin that `edges` cut.

    The last share is of all that is no quantity. Of that, `odd` has each special code's part and
    then that of unusable values, and the rest are blanks.
    """

    low: float
    high: float
    edges: tuple[float, ...]
    shares: tuple[float, ...]
    odd: tuple[float, ...] = ()

    @property
    def plausible(self) -> tuple[float, float]:
        """Values beyond these, half the range past either end, are far outside it."""
        leeway = (self.high - self.low) / 2
        return self.low - leeway, self.high + leeway


def rounded_outward(low: float, high: float) -> tuple[float, float]:
    """Round figures just around a range, so that neither is one person's own value.

    >>> rounded_outward(21_457, 89_763), rounded_outward(1, 7), rounded_outward(0.0132, 0.0871)
    ((20000.0, 90000.0), (1.0, 7.0), (0.01, 0.09))
    """
    if not high > low:
        return float(low), float(high)
    unit = 10.0 ** np.floor(np.log10((high - low) / 4))
    step = unit * max(k for k in (1, 2, 5) if k * unit <= (high - low) / 4 * (1 + 1e-9))
    ends = np.floor(low / step + 1e-9) * step, np.ceil(high / step - 1e-9) * step
    low, high = min(float(f"{ends[0]:.15g}"), low), max(float(f"{ends[1]:.15g}"), high)
    return float(low) + 0, float(high) + 0


def bins(edges: tuple[float, ...], x: Vector) -> Index:
    """Each value's bin. Blanks and unusable values share the last."""
    positions = len(edges) - ARRAYS.rank(-x, [-edge for edge in edges])
    return np.where(np.isfinite(x), positions, np.intp(len(edges) + 1))
