"""How many variables a rule may have, however they are chosen."""

from discrim.errors import option, require
from discrim.features.sample import Sample
from discrim.options import Options, Texts
from discrim.tables.roles import chosen


class Shortlist(Options):
    """Stepwise selection.

    Parameters
    ----------
    keep
        Predictors that stay in, whatever their merit.
    max_variables
        Select at most this many, counting those that are kept in.
    """

    keep: Texts = ()
    max_variables: int | None = None

    def check(self) -> None:
        super().check()
        require(
            self.max_variables is None or self.max_variables >= max(1, len(self.keep)),
            f"{option('max_variables')} must be at least 1, and at least the number kept in.",
        )

    def kept(self, sample: Sample) -> list[str]:
        """The variables to keep, named as the sample names them."""
        return chosen(self.keep, sample.schema.names)
