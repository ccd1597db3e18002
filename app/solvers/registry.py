"""The methods that the app offers. The first is the default."""

from app.solvers.descent.solver import Descent
from app.solvers.kmeans.solver import KMeans
from app.solvers.mixture.solver import Mixture
from app.solvers.protocol import AnySolver

_REGISTERED: list[type[AnySolver]] = [
    KMeans,
    Mixture,
    Descent,
]

METHODS = {method.name: method for method in _REGISTERED}
