"""Laws, integrals, expectations and distributions of polynomials in random sources. Knows nothing of terms."""
