"""Exact numbers, balls, matrices, truncated series and polynomials in unknown quantities. Knows nothing of terms."""
