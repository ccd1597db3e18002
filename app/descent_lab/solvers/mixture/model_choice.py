"""Choosing k and the covariance form by BIC, as mclust does (Fraley and Raftery, 2002).

Every model gets a quick search, which also starts from its neighbours' fits. Only the models that could
still have the lowest BIC then get the whole search.
"""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from descent_lab.errors import BadInput, TooLarge
from descent_lab.model import Progress, part_of
from descent_lab.solvers.mixture.candidate import Candidate
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.em import EM
from descent_lab.solvers.mixture.proposals import merges, splits, twins
from descent_lab.solvers.mixture.schema import FITTED_FORMS, MixtureSettings
from descent_lab.solvers.mixture.search import QUICK, Budget, Search, refine, rough_tolerance
from descent_lab.solvers.mixture.spread import observations
from descent_lab.solvers.points import Points

# A form and a k.
Model = tuple[str, int]

# The whole search is taken to lower a BIC by at most this share of one component's penalty, plus the most
# that it has lowered any other.
_PENALTY_SHARE = 0.6
_NEIGHBOURS_STARTS = 2
_REGROWTHS = 4
# On fewer rows than this, even the fits that have lost are converged in full.
_FEW_ROWS = 500


class ModelChoice:
    def __init__(self, settings: MixtureSettings, points: Points, ks: range) -> None:
        self.settings, self.points, self.ks = settings, points, ks
        self.forms = FITTED_FORMS if settings.covariance == "auto" else (settings.covariance,)
        self.rng = np.random.default_rng(settings.seed)
        self.fits: dict[Model, Candidate] = {}
        self.searched: set[Model] = set()

    def best_for_each_k(self, budget: Budget, progress: Progress) -> list[tuple[MixtureSettings, Components]]:
        self.search(budget, part_of(progress, 0, 0.8))
        if len(self.forms) == 1 and not (self.settings.equal_weights or self.settings.hard):
            for k in self.ks[1:]:
                self._keep_falling((self.forms[0], k), part_of(progress, 0.8, 0.8))
        return [self._finished(k, part_of(progress, 0.8, 1)) for k in self.ks]

    @property
    def leader(self) -> Candidate:
        """The sound fit with the lowest BIC, if any is sound."""
        return self.fits[min(self.fits, key=self._standing)]

    def search(self, budget: Budget, progress: Progress) -> None:
        models = [(form, k) for k in self.ks for form in self.forms]
        for index, (form, k) in enumerate(models):
            share = part_of(
                progress, 0.5 * index / len(models), 0.5 * (index + 1) / len(models), f"Trying k = {k}"
            )
            try:
                em = EM(self.settings.model_copy(update={"covariance": form, "k": k}), self.points)
            except (BadInput, TooLarge):
                if form == self.forms[0]:
                    raise
                continue
            self._search((form, k), em, QUICK, share)
        if budget is not QUICK:
            self._search_contenders(budget, part_of(progress, 0.5, 1))

    def _search_contenders(self, budget: Budget, progress: Progress) -> None:
        surprise = 0.0
        while model := self._next_contender(surprise):
            before, done = self._standing(model), len(self.searched)
            share = part_of(progress, done / (done + 2), (done + 1) / (done + 3), f"Searching k = {model[1]}")
            self._search(model, self.fits[model].em, budget, share)
            self.searched.add(model)
            if not before[0]:
                surprise = max(surprise, before[1] - self._bic(model))
            # A quick search that missed one cluster makes k + 1 look best, so k gets a second chance.
            # And what this search found may serve one more component too.
            (form, k), improved = model, self._bic(model) < before[1] - 1
            for neighbour in [(form, k - 1), (form, k + 1)][: 1 + improved]:
                if neighbour in self.fits and (improved or neighbour not in self.searched):
                    self._search(neighbour, self.fits[neighbour].em, QUICK, share)

    def _next_contender(self, surprise: float) -> Model | None:
        ranked = sorted(self.fits, key=self._standing)
        leader, (unsound, lowest) = ranked[0], self._standing(ranked[0])
        for form, k in (model for model in ranked if model not in self.searched):
            settings = self.fits[form, k].em.settings
            penalty = settings.free_parameters(self.points.dims) / k * math.log(observations(self.points))
            if self._standing((form, k))[0] and not unsound:
                # An unsound fit's BIC says nothing, so it is searched only if its k is next to the leader's.
                if leader == (form, k - 1):
                    return form, k
            elif self._bic((form, k)) <= lowest + _PENALTY_SHARE * penalty + surprise:
                return form, k
        return None

    def _search(self, model: Model, em: EM, budget: Budget, progress: Progress) -> None:
        found = Search(em, budget, progress).run(self._known_starts(model, em))
        self.fits[model] = min(found, self.fits.get(model, found), key=lambda each: each.rank)

    def _known_starts(self, model: Model, em: EM) -> Iterator[Components]:
        form, k = model
        if smaller := self.fits.get((form, k - 1)):
            yield from islice(splits(em, smaller.components, self.rng), _NEIGHBOURS_STARTS)
        if larger := self.fits.get((form, k + 1)):
            yield from islice(merges(em, larger.components), _NEIGHBOURS_STARTS)
        for other in self._by_standing(k)[:_NEIGHBOURS_STARTS]:
            yield em.family.nearest(self.fits[other].components)

    def _keep_falling(self, model: Model, progress: Progress) -> None:
        """One more component never needs a higher J."""
        smaller, em = self.fits[model[0], model[1] - 1], self.fits[model].em
        for _ in range(_REGROWTHS):
            if smaller.is_noted or self.fits[model].objective <= smaller.objective:
                return
            self._search(model, em, QUICK, progress)
        if self.fits[model].objective > smaller.objective:
            self.fits[model] = Candidate(em, twins(smaller.components))
            refine(self.fits[model], rough_tolerance(em), progress)

    def _finished(self, k: int, progress: Progress) -> tuple[MixtureSettings, Components]:
        model = self._by_standing(k)[0]
        fit = self.fits[model]
        settings = fit.em.settings
        if model in self.searched or settings.tolerance or self.points.count < _FEW_ROWS:
            return settings, refine(fit, fit.em.tolerance, progress)
        # With too many components EM crawls for thousands of passes, which a k that has lost is not worth.
        return settings.model_copy(update={"tolerance": 2 * rough_tolerance(fit.em)}), fit.components

    def _by_standing(self, k: int) -> list[Model]:
        return sorted(((form, k) for form in self.forms if (form, k) in self.fits), key=self._standing)

    def _standing(self, model: Model) -> tuple[bool, float]:
        """Whether its fit is unsound, and its BIC."""
        return self.fits[model].is_noted, self._bic(model)

    def _bic(self, model: Model) -> float:
        fit = self.fits[model]
        return fit.em.settings.bic(self.points.dims, fit.cost, observations(self.points))


def common_variance(settings: MixtureSettings, points: Points, ks: range, progress: Progress) -> float:
    """One σ² of the fixed form for all k: that of the clusters' widest column, as a freer form finds them.

    A narrower σ would be rewarded for cutting each cluster into slices.
    """
    changes = {"covariance": "tied-diag", "hard": False, "equal_weights": False}
    choice = ModelChoice(settings.model_copy(update=changes), points, ks)
    choice.search(QUICK, progress)
    return float(choice.leader.components.factors.max() ** 2)
