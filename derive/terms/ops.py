"""The operators of the term language, and what each one means.

Each row gives an operator's arguments, one letter apiece:

    v  any value (a matrix; a scalar is a 1 x 1 matrix)     s  a scalar     q  a square matrix     c  a column
    i  an integer that is not random      b  likewise, or an infinity       r  a scalar or an infinity
    d  a size      p  a proposition       l  a law       f  a family or a function     w  a value or an infinity
    k  information: a value, a history, or several of them jointly          j  the name of a joint density
    I  a bound integer variable      S  a bound real scalar variable       V  any other bound variable

`*` repeats the last letter. A variable is bound in the arguments after `.`, and only there. The result is a value
unless the row ends in `>p` (a proposition), `>l` (a law) or `>k` (information). `>2` gives it the shape of argument 2,
counted from 0. Any other value is a scalar, or has a rule in `typing.py`. The row's traits come last.
"""

from enum import Enum, Flag, auto


class Trait(Flag):
    NONE = 0
    AVERAGES = auto()  # looks at a random quantity's whole distribution, and not at one outcome
    ONE_SHAPE = auto()  # all its arguments have the same shape
    AT_A_POINT = auto()  # starts (variable, point), and the point has the variable's shape
    RANGED = auto()  # starts (index, first, last), and looks only at the members in that range
    CONSTRAINED = auto()  # its first body is a proposition, and it looks at the others only where that holds


class Op(Enum):
    # Leaves
    NUMBER = "number", ""  # data: a Fraction
    SYMBOL = "symbol", ""  # data: a Declaration
    PI = "pi", ""
    INFINITY = "infinity", ""  # only as a limit of a sum or an integral; data: +1 or -1
    APPLY = "apply", "fv*>0"  # x_t, or J(W)
    NAMED = "named", "v*>0"  # means its first argument; data: a label such as r"\gamma_{#1}", filled by any terms

    # Arithmetic
    ADD = "add", "v*>0", Trait.ONE_SHAPE
    NEG = "neg", "v>0"
    MUL = "mul", "v*"  # from left to right; a 1 x 1 factor or partial product scales
    DIV = "div", "vs>0"
    POW = "pow", "qs>0"  # 0^0 = 1; a matrix, or a negative base, needs an integer exponent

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
    POLYGAMMA = "polygamma", "s"  # data: 0 for the digamma function, and k for its k-th derivative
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
    INVERSE = "inverse", "q>0"
    PSEUDOINVERSE = "pseudoinverse", "v"  # Moore and Penrose's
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
    HADAMARD = "hadamard", "vv>0", Trait.ONE_SHAPE
    KRONECKER = "kronecker", "vv"
    EIGENVALUE = "eigenvalue", "qi"  # the k-th largest of a symmetric matrix

    # Ranges: (index, first, last, body). An empty sum is 0 and an empty product 1
    SUM = "sum", "Ibb.v>3", Trait.RANGED  # an infinite one must converge absolutely
    PRODUCT = "product", "Iii.s", Trait.RANGED
    LARGEST = "largest", "Iii.s", Trait.RANGED
    RANDOM_SUM = "random_sum", "Iis.v>3", Trait.RANGED  # over the integers up to a last value that may be random
    LAG = "lag", "Iii.v>3"  # (t, power, at, body): B^power body, at time `at`
    # (k, order, at, coefficient, forcing): u_at, where u_j = 0 for j < 0 and otherwise
    # u_j = forcing(j) + sum_{k=1..order} coefficient(k) u_{j-k}. Green's weights are one.
    RECURRENCE = "recurrence", "Iii.ss"

    # Calculus: (variable, point, body). The point is usually the free symbol of the same name
    DERIVATIVE = "derivative", "Ss.v>2", Trait.AT_A_POINT
    GRADIENT = "gradient", "Vv.s>0", Trait.AT_A_POINT  # has the shape of the variable
    JACOBIAN = "jacobian", "Vc.c", Trait.AT_A_POINT  # a row for each entry of the body
    INTEGRAL = "integral", "Srr.s"  # (variable, from, to, body)
    VOLUME_INTEGRAL = "volume_integral", "V.s"  # over every real column of the variable's length
    # The variable may be an integer. data: 1 from above, -1 from below, 0 from both. Where no limit is finite, 0
    LIMIT = "limit", "Vr.v>2"

    # Optima: (variable, constraint, body). The variable may be an integer
    INFIMUM = "infimum", "V.ps", Trait.CONSTRAINED  # 0 where it is not finite
    SUPREMUM = "supremum", "V.ps", Trait.CONSTRAINED
    ARGMIN = "argmin", "V.ps>0", Trait.CONSTRAINED  # the one point that gives least; 0 if there are none or several
    ARGMAX = "argmax", "V.ps>0", Trait.CONSTRAINED

    # Abstract densities, which `densities.py` explains. A space has a name and an unspecified measure
    DENSITY = "density", "jv*"  # a marginal at these points; data: the names of their spaces, in increasing order
    INTEGRAL_OVER = "integral_over", "V.v>1"  # data: the name of the space. 0 unless it converges absolutely
    SUM_OVER = "sum_over", "V.v>1"  # the same integral, written as a sum because the measure counts

    # Moments and probabilities, which are never random themselves
    EXPECTATION = "expectation", "v>0", Trait.AVERAGES
    COVARIANCE = "covariance", "cc", Trait.AVERAGES  # E[(x - Ex)(y - Ey)']
    VARIANCE = "variance", "c", Trait.AVERAGES  # of a vector, its covariance matrix
    CORRELATION = "correlation", "ss", Trait.AVERAGES
    PROBABILITY = "probability", "p", Trait.AVERAGES
    CONDITIONAL = "conditional", "pp", Trait.AVERAGES  # P(first | second)
    QUANTILE = "quantile", "ls"  # upper tail: the value exceeded with this probability

    # Conditioning
    HISTORY = "history", "Ibb.v>k", Trait.RANGED  # all these members of a family, such as the past of a process
    JOINTLY = "jointly", "k*>k"
    # E[y | information], which is random: the mean of the conditional law, and 0 where that has none
    MEAN_GIVEN = "mean_given", "vk>0", Trait.AVERAGES
    # (y, x, point): E[y | x = point], the limit of the mean of y given that x is near the point; 0 if there is none
    MEAN_AT = "mean_at", "vvv>0", Trait.AVERAGES

    # Laws, which `laws.py` describes. Their parameters are random only in DISTRIBUTED_GIVEN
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
    NEGATIVE_BINOMIAL = "negative_binomial", "ss>l"  # r, p: counts the failures before the r-th success
    LOG_NORMAL = "log_normal", "ss>l"  # the mean and the variance of the logarithm
    LAPLACE = "laplace", "ss>l"  # location, scale
    CAUCHY = "cauchy", "ss>l"  # location, scale
    INVERSE_GAMMA = "inverse_gamma", "ss>l"  # the shape and the rate of its reciprocal
    MULTINOMIAL = "multinomial", "ic>l"
    DIRICHLET = "dirichlet", "c>l"
    MULTIVARIATE_T = "multivariate_t", "scq>l"  # degrees of freedom, location, scale matrix
    WISHART = "wishart", "sq>l"  # degrees of freedom, scale matrix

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
    ALMOST_SURELY = "almost_surely", "p>p", Trait.AVERAGES

    # Relations
    EQ = "eq", "vv>p", Trait.ONE_SHAPE
    NE = "ne", "vv>p", Trait.ONE_SHAPE
    LT = "lt", "ss>p"
    LE = "le", "ss>p"
    GT = "gt", "ss>p"
    GE = "ge", "ss>p"
    # Entries differ by at most half a unit in the last place; data: decimal places
    ROUNDS_TO = "rounds_to", "vv>p", Trait.ONE_SHAPE
    BIG_O = "big_o", "Si.v>p"  # (e, k, body): the body is O(e^k) as e tends to 0
    MINIMISES = "minimises", "Vv.s>p", Trait.AT_A_POINT  # (variable, point, body): no point gives less
    ONLY_MINIMISER = "only_minimiser", "Vv.s>p", Trait.AT_A_POINT  # every other point gives more
    # (variable, point, constraint, body): the point meets the constraint, and none that does gives less
    MINIMISES_WITHIN = "minimises_within", "Vv.ps>p", Trait.AT_A_POINT | Trait.CONSTRAINED
    # (variable, constraint, left, right): wherever the constraint holds, left = c right with one scalar c that is not 0
    PROPORTIONAL = "proportional", "V.pvv>p", Trait.CONSTRAINED
    UP_TO_CONSTANT = "up_to_constant", "V.pvv>p", Trait.CONSTRAINED  # likewise, left = right + c
    TENDS_TO = "tends_to", "Vrw.v>p"  # (variable, point, limit, body); data: as for LIMIT
    INTEGRABLE = "integrable", "V.v>p"  # the integral over the space in data converges absolutely
    INTEGRABLE_ON = "integrable_on", "Srr.s>p"  # likewise for INTEGRAL
    POSITIVE_DENSITY = "positive_density", "j>p"  # every marginal is positive at every point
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
    DISTRIBUTED = "distributed", "vl>p", Trait.AVERAGES  # false unless the law's parameters are valid
    INDEPENDENT = "independent", "kk>p", Trait.AVERAGES
    # (index, first, last, body)
    MUTUALLY_INDEPENDENT = "mutually_independent", "Ibb.v>p", Trait.AVERAGES | Trait.RANGED
    # The law's parameters are valid and are functions of the information, and it is the conditional law
    DISTRIBUTED_GIVEN = "distributed_given", "vlk>p", Trait.AVERAGES
    INDEPENDENT_GIVEN = "independent_given", "kkk>p", Trait.AVERAGES  # the first two, given the third
    MUTUALLY_INDEPENDENT_GIVEN = "mutually_independent_given", "Ibbk.v>p", Trait.AVERAGES | Trait.RANGED
    IN_SUPPORT = "in_support", "vv>p", Trait.AVERAGES | Trait.ONE_SHAPE  # (x, point): x may be as near it as one likes
    CONVERGES_IN_PROBABILITY = "converges_in_probability", "Iv.v>p", Trait.AVERAGES  # (n, limit, body), as n grows
    CONVERGES_IN_LAW = "converges_in_law", "Il.v>p", Trait.AVERAGES
    SAME_LAW = "same_law", "vv>p", Trait.AVERAGES | Trait.ONE_SHAPE
    MOMENTS = "moments", "v>p", Trait.AVERAGES  # every entry has finite moments up to the order in data
    WHITE_NOISE = "white_noise", "Is.s>p", Trait.AVERAGES  # (t, variance, body): mean 0, that variance, uncorrelated
    STATIONARY = "stationary", "I.s>p", Trait.AVERAGES  # (t, body): weakly, over all integers

    def __init__(self, label: str, signature: str, traits: Trait = Trait.NONE) -> None:
        arguments, _, result = signature.partition(">")
        outer, _, inner = arguments.partition(".")
        self.label, self.traits = label, traits
        self.shaped_like: int | None = int(result) if result.isdigit() else None
        self.result: str = "" if result.isdigit() else result
        self.variadic = arguments.endswith("*")
        self.letters = (outer + inner).rstrip("*")
        self.binds = sum(letter.isupper() for letter in outer)
        self.first_body = len(outer)

    # Enum's own hash is written in Python, and terms are hashed constantly.
    __hash__ = object.__hash__


AVERAGING = frozenset(op for op in Op if Trait.AVERAGES in op.traits)
RELATIONS = frozenset({Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE})
