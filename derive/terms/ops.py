"""The operators of the term language, and what each one means.

Each row gives an operator's arguments, one letter apiece:

    v  any value (a matrix; a scalar is a 1 x 1 matrix)     s  a scalar     q  a square matrix     c  a column
    i  an integer that is not random      b  likewise, or an infinity       r  a scalar or an infinity
    d  a size      p  a proposition       l  a law       f  a family or a function
    I  a bound integer variable      S  a bound real scalar variable       V  any other bound variable

`*` repeats the last letter. A variable is bound in the arguments after `.`, and only there. The result is a value
unless the row ends in `>p` (a proposition) or `>l` (a law).
"""

from enum import Enum


class Op(Enum):
    # Leaves
    NUMBER = "number", ""  # data: a Fraction
    SYMBOL = "symbol", ""  # data: a Declaration
    PI = "pi", ""
    INFINITY = "infinity", ""  # only as a limit of a sum or an integral; data: +1 or -1
    APPLY = "apply", "fv*"  # x_t, or J(W)
    NAMED = "named", "v*"  # means its first argument; data: a label such as r"\gamma_{#1}", filled by the others

    # Arithmetic
    ADD = "add", "v*"
    NEG = "neg", "v"
    MUL = "mul", "v*"  # from left to right; a 1 x 1 factor or partial product scales
    DIV = "div", "vs"
    POW = "pow", "qs"  # 0^0 = 1; a matrix, or a negative base, needs an integer exponent

    # Functions of scalars
    SQRT = "sqrt", "s"
    EXP = "exp", "s"
    LOG = "log", "s"
    ABS = "abs", "s"
    SIGN = "sign", "s"
    FLOOR = "floor", "s"
    SIN = "sin", "s"
    COS = "cos", "s"
    TAN = "tan", "s"
    TANH = "tanh", "s"
    ARCTAN = "arctan", "s"
    GAMMA = "gamma", "s"
    FACTORIAL = "factorial", "s"
    CHOOSE = "choose", "ss"
    NORMAL_CDF = "normal_cdf", "s"
    MIN = "min", "s*"
    MAX = "max", "s*"
    IF = "if", "pvv"  # only the branch taken need be defined

    # Matrices; rows and columns count from 1
    IDENTITY = "identity", "d"
    ZEROS = "zeros", "dd"
    ONES = "ones", "dd"
    TRANSPOSE = "transpose", "v"
    INVERSE = "inverse", "q"
    TRACE = "trace", "q"
    DET = "det", "q"
    RANK = "rank", "v"
    NORM = "norm", "v"  # Euclidean, or Frobenius
    NORM1 = "norm1", "c"
    ENTRY = "entry", "vii"
    ROW = "row", "vi"  # a 1 x n matrix
    COLUMN = "column", "vi"
    DIAG = "diag", "c"  # the diagonal matrix of a column
    DIAGONAL = "diagonal", "q"  # the diagonal of a matrix, as a column
    BLOCK = "block", "v*"  # row by row; data: the number of blocks in a row. A literal matrix has scalar blocks
    TABLE = "table", "IIdd.s"  # the matrix whose entry (i, j) is the body
    HADAMARD = "hadamard", "vv"
    KRONECKER = "kronecker", "vv"
    EIGENVALUE = "eigenvalue", "qi"  # the k-th largest of a symmetric matrix

    # Ranges: (index, first, last, body). An empty sum is 0 and an empty product 1
    SUM = "sum", "Ibb.v"  # an infinite one must converge absolutely
    PRODUCT = "product", "Iii.s"
    LARGEST = "largest", "Iii.s"
    LAG = "lag", "Iii.v"  # (t, power, at, body): B^power body, at time `at`
    # (k, order, at, coefficient, forcing): u_at, where u_j = 0 for j < 0 and otherwise
    # u_j = forcing(j) + sum_{k=1..order} coefficient(k) u_{j-k}. Green's weights are one.
    RECURRENCE = "recurrence", "Iii.ss"

    # Calculus: (variable, point, body). The point is usually the free symbol of the same name
    DERIVATIVE = "derivative", "Ss.v"
    GRADIENT = "gradient", "Vv.s"  # has the shape of the variable
    JACOBIAN = "jacobian", "Vc.c"  # a row for each entry of the body
    INTEGRAL = "integral", "Srr.s"  # (variable, from, to, body)

    # Moments and probabilities, which are never random themselves
    EXPECTATION = "expectation", "v"
    COVARIANCE = "covariance", "cc"  # E[(x - Ex)(y - Ey)']
    VARIANCE = "variance", "c"  # of a vector, its covariance matrix
    CORRELATION = "correlation", "ss"
    PROBABILITY = "probability", "p"
    CONDITIONAL = "conditional", "pp"  # P(first | second)
    QUANTILE = "quantile", "ls"  # upper tail: the value exceeded with this probability

    # Laws, whose parameters are not random
    NORMAL = "normal", "cq>l"  # mean, and variance or covariance (which may be singular)
    BERNOULLI = "bernoulli", "s>l"
    BINOMIAL = "binomial", "is>l"
    GEOMETRIC = "geometric", "s>l"  # counts trials, the success included
    POISSON = "poisson", "s>l"
    UNIFORM = "uniform", "ss>l"
    EXPONENTIAL = "exponential", "s>l"  # rate
    GAMMA_LAW = "gamma_law", "ss>l"  # shape, rate
    BETA_LAW = "beta_law", "ss>l"
    CHI_SQUARE = "chi_square", "s>l"
    STUDENT = "student", "s>l"
    FISHER = "fisher", "ss>l"

    # Logic. A proposition about random quantities is an event, until ALMOST_SURELY makes it a statement
    TRUE = "true", ">p"
    FALSE = "false", ">p"
    NOT = "not", "p>p"
    AND = "and", "p*>p"
    OR = "or", "p*>p"
    IMPLIES = "implies", "pp>p"
    IFF = "iff", "pp>p"
    FORALL = "forall", "V.p>p"  # over any symbol but a size
    EXISTS = "exists", "V.p>p"
    ALMOST_SURELY = "almost_surely", "p>p"

    # Relations
    EQ = "eq", "vv>p"
    NE = "ne", "vv>p"
    LT = "lt", "ss>p"
    LE = "le", "ss>p"
    GT = "gt", "ss>p"
    GE = "ge", "ss>p"
    ROUNDS_TO = "rounds_to", "vv>p"  # entries differ by at most half a unit in the last place; data: decimal places
    BIG_O = "big_o", "Si.v>p"  # (e, k, body): the body is O(e^k) as e tends to 0
    MINIMISES = "minimises", "Vv.s>p"  # (variable, point, body): no point gives less
    ONLY_MINIMISER = "only_minimiser", "Vv.s>p"  # every other point gives more
    SUMMABLE = "summable", "Ii.s>p"  # (index, first, body): the series converges absolutely
    # (k, order, coefficient): each complex root of z^order - sum_{k=1..order} coefficient(k) z^(order-k) has |z| < 1
    ROOTS_INSIDE = "roots_inside", "Ii.s>p"

    # Properties of matrices
    SYMMETRIC = "symmetric", "q>p"
    ORTHOGONAL = "orthogonal", "q>p"
    INVERTIBLE = "invertible", "q>p"
    SEMIDEFINITE = "semidefinite", "q>p"  # symmetric, and v'Av >= 0
    DEFINITE = "definite", "q>p"  # symmetric, and v'Av > 0 for v != 0
    FULL_COLUMN_RANK = "full_column_rank", "v>p"
    IS_DIAGONAL = "is_diagonal", "v>p"  # square or not

    # Properties of random quantities
    DISTRIBUTED = "distributed", "cl>p"  # false unless the law's parameters are valid
    INDEPENDENT = "independent", "vv>p"
    MUTUALLY_INDEPENDENT = "mutually_independent", "Ibb.v>p"  # (index, first, last, body)
    SAME_LAW = "same_law", "vv>p"
    MOMENTS = "moments", "v>p"  # every entry has finite moments up to the order in data
    WHITE_NOISE = "white_noise", "Is.s>p"  # (t, variance, body): mean 0, that variance, uncorrelated
    STATIONARY = "stationary", "I.s>p"  # (t, body): weakly, over all integers

    def __init__(self, label: str, signature: str) -> None:
        arguments, _, self.result = signature.partition(">")
        outer, _, inner = arguments.partition(".")
        self.label = label
        self.variadic = arguments.endswith("*")
        self.letters = (outer + inner).rstrip("*")
        self.binds = sum(letter.isupper() for letter in outer)
        self.first_body = len(outer)

    # Enum's own hash is written in Python, and terms are hashed constantly.
    __hash__ = object.__hash__


# These look at a random quantity's whole distribution, not at one outcome.
AVERAGING = frozenset(
    {
        Op.EXPECTATION,
        Op.COVARIANCE,
        Op.VARIANCE,
        Op.CORRELATION,
        Op.PROBABILITY,
        Op.CONDITIONAL,
        Op.ALMOST_SURELY,
        Op.DISTRIBUTED,
        Op.INDEPENDENT,
        Op.MUTUALLY_INDEPENDENT,
        Op.SAME_LAW,
        Op.MOMENTS,
        Op.WHITE_NOISE,
        Op.STATIONARY,
    }
)
RELATIONS = frozenset({Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE})
