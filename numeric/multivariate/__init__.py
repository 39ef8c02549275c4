"""Principal components, factor analysis and rotations."""

from numeric.multivariate.adequacy import Kmo, SphericityTest, bartlett_sphericity, kmo
from numeric.multivariate.components import Pca, pca
from numeric.multivariate.factors import FactorAnalysis, factor_analysis
from numeric.multivariate.rotation import Rotation, rotate
from numeric.multivariate.spread import CovarianceMatrix

__all__ = [
    "CovarianceMatrix",
    "FactorAnalysis",
    "Kmo",
    "Pca",
    "Rotation",
    "SphericityTest",
    "bartlett_sphericity",
    "factor_analysis",
    "kmo",
    "pca",
    "rotate",
]
