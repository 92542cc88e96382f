"""The most items that the verifier would reject, given its rulings on a random sample of them.

The bound holds at every look at once, so a sample may stop as soon as the bound is low enough. For each possible
number of faulty items, the likelihood of the rulings is compared with their likelihood under a fixed mixture of fault
rates. For the true number that ratio is a martingale, and by Ville's inequality the chance that it ever falls to RISK
is at most RISK. A number for which it has fallen that far is ruled out.
"""

from bisect import bisect_left
from dataclasses import dataclass
from math import lgamma, log

RISK = 0.05
CONFIDENCE = 1 - RISK

# The mixture is a beta distribution. Any would be valid; this one makes samples short where faults are rare.
_PRIOR_FAULTY = 0.5
_PRIOR_SOUND = 40


@dataclass(frozen=True)
class Draws:
    """The first items of a random order of the population, drawn without replacement."""

    population: int
    drawn: int = 0
    rejected: int = 0

    @property
    def undrawn(self) -> int:
        return self.population - self.drawn

    @property
    def most_unseen_faults(self) -> int:
        """How many of the undrawn items the verifier would reject, at most."""
        if not self.drawn:
            return self.undrawn
        likeliest = min(self.rejected * (self.population + 1) // self.drawn - self.rejected, self.undrawn)
        # Above the likeliest number the likelihood only falls, so the first that is ruled out can be searched for.
        larger = range(likeliest + 1, self.undrawn + 1)
        return likeliest + bisect_left(larger, True, key=self._rules_out)

    def after_clean(self, more: int) -> "Draws":
        return Draws(self.population, self.drawn + more, self.rejected)

    def _rules_out(self, unseen_faults: int) -> bool:
        return self._log_likelihood(self.rejected + unseen_faults) - self._log_mixture() <= log(RISK)

    def _log_likelihood(self, faulty: int) -> float:
        sound_ways = _log_arrangements(self.population - faulty, self.drawn - self.rejected)
        faulty_ways = _log_arrangements(faulty, self.rejected)
        return sound_ways + faulty_ways - _log_arrangements(self.population, self.drawn)

    def _log_mixture(self) -> float:
        passed = self.drawn - self.rejected
        return _log_beta(_PRIOR_FAULTY + self.rejected, _PRIOR_SOUND + passed) - _log_beta(_PRIOR_FAULTY, _PRIOR_SOUND)


def _log_arrangements(among: int, chosen: int) -> float:
    return lgamma(among + 1) - lgamma(among - chosen + 1)


def _log_beta(a: float, b: float) -> float:
    return lgamma(a) + lgamma(b) - lgamma(a + b)
