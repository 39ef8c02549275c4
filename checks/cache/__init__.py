"""What spares Quod from doing the same work twice."""
