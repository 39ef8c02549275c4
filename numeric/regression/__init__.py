"""Linear, penalised and logistic regression. The public names are exported by `numeric`."""
