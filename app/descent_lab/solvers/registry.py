"""The methods that the app offers. The first is the default."""

from descent_lab.solvers.descent.regression import Regression
from descent_lab.solvers.descent.solver import Descent
from descent_lab.solvers.kmeans.solver import KMeans
from descent_lab.solvers.mixture.solver import Mixture
from descent_lab.solvers.protocol import AnySolver

_REGISTERED: list[type[AnySolver]] = [
    KMeans,
    Mixture,
    Descent,
    Regression,
]

METHODS = {method.name: method for method in _REGISTERED}
