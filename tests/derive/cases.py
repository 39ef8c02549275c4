"""Claims with a known truth. Most come as a right conclusion and a wrong one, under the same hypotheses."""

from derive.terms import Claim, eq


class Cases:
    def __init__(self):
        self.right, self.wrong = {}, {}

    def case(self, name, right, wrong, *hypotheses):
        for table, conclusion in ((self.right, right), (self.wrong, wrong)):
            if conclusion is not None:
                assert name not in table
                table[name] = Claim(conclusion, hypotheses)

    def equation(self, name, left, right, wrong, *hypotheses):
        self.case(name, *[None if side is None else eq(left, side) for side in (right, wrong)], *hypotheses)
