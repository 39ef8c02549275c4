"""The theories that give closed forms to expectations, integrals, series and limits, in the order they are asked."""

from derive.tactics.conditioning import conditional_values
from derive.tactics.factorisations import factorised_values
from derive.tactics.forecasts import forecast_values
from derive.tactics.independence import product_values
from derive.tactics.integration import integral_values
from derive.tactics.limits import limit_values
from derive.tactics.named_laws import binary_values, law_values
from derive.tactics.power_series import series_values
from derive.tactics.probability import same_law_values

OF_CHANCE = (
    law_values,
    binary_values,
    product_values,
    same_law_values,
    conditional_values,
    forecast_values,
    integral_values,
    series_values,
    limit_values,
    factorised_values,
)
