"""What a sentence speaks of, with or without a symbol.

A cue is no hypothesis: it says which conventions are at home in a passage, and which are not. Besides the names of
the table there are "wrong_before" and "wrong_ahead", for a sentence with no relation that calls the last
or the next formula wrong, and each property or law ("independent", "symmetric", "normal", ...)
that is mentioned, not negated, of no symbol.
"""

from __future__ import annotations

from functools import cache

from derive.discourse.lexicon import Lexicon
from derive.discourse.text import Math, Sentence

CUES = {
    # An AR, MA or ARMA model.
    "process": "ar|ma|arma|arima|sarima|autoregress(ive/ion/ions)|moving average(s)|自回归|移动平均|滑动平均",
    "stationary": "stationar(y/ity)|causal(ity)|平稳",
    "invertible": "invertib(le/ility)|可逆",
    "nonstationary": "non( /)stationar(y/ity)|not (weakly/) stationary|unit root(s)|random walk(s)|explosive|"
    "(非/不)平稳|单位根|随机游走",
    # Inequalities may be offered as the whole region in which a property holds.
    "region": "region|triangle|condition(s)|necessary|if and only if|iff|exactly when|平稳域|可逆域|区域|条件|当且仅当",
    "least_squares": "least square(s)|ols|normal equation(s)|linear regression|hat matrix|最小二乘|线性回归|正规方程",
    # An estimator other than ordinary least squares.
    "other_estimator": "ridge|lasso|elastic net|gls|wls|iv|2 sls|tsls|gmm|instrument(s/al)|tikhonov|shrinkage|"
    "smoother|(generalised/generalized/weighted/two stage/partial/total/nonlinear) least squares|"
    "(penali/regulari)(s/z)(ed/ation)|(robust/quantile/logistic/poisson/kernel/bayesian) (linear/) regression|"
    "least absolute|james stein|posterior mean|map estimat(e/or)|岭(回归/估计)|套索|(广义/加权)最小二乘|工具变量|"
    "正则化|惩罚|逻辑回归",
    "matrices": "matrix|matrices|vector(s)|multivariate|transpose|矩阵|向量|方阵|多元|转置",
    "frobenius": "frobenius|f范数|弗罗贝尼乌斯",
    # A gradient is a row, or has the shape of its variable.
    "row_layout": "numerator (layout/convention)|jacobian (layout/formulation)|分子布局",
    "column_layout": "denominator (layout/convention)|in the shape of|分母布局",
    # Logarithms may not be natural.
    "log_base": "bit(s)|base (2/10/two/ten)|(binary/common/decimal) log(s/arithm/arithms)|decibel(s)|shannons|"
    "hartleys|dits|比特|以(2/10)为底|底数|常用对数",
    "degrees": "degree(s)|角度",
    # An equals sign may stand for an approximation.
    "approximate": "clt|central limit|delta method|poisson limit|rare events|eventually|中心极限|"
    "approx(imate/imates/imately/imated/imating/imation/imations/)|roughly|(is/are/of/to) about|taylor|"
    "asymptotic(ally)|ignor(e/es/ed/ing)|neglect(s/ed/ing/)|negligible|dropping|discard(ing)|round(ed/ing)|"
    "to (first/second/leading) order|for (sufficiently/very/) (large/small)|in the limit|lineari(s/z)(e/ed/ing/ation)|"
    "近似|大约|约为|约等于|泰勒|渐近|忽略|略去|四舍五入|(充分/足够)(大/小)",
    # Sides may differ by a constant term or factor.
    "up_to_constant": "up to (a/an/) (additive/multiplicative/normalising/normalizing/) (constant/constants/factor)|"
    "proportional(ity)|"
    "(ignoring/dropping/omitting/discarding/ignore/drop/omit) (the/all/) (additive/) (constant/constants/terms)|"
    "absorb(s/ed/ing/)|unnormali(s/z)ed|正比|常数项|相差一个常数|只考虑",
    # Products and functions may act entry by entry.
    "entrywise": "(element/entry/component/point/coordinate)( /)wise|broadcast(ing)|einstein|(按/逐)元素|广播",
    # A derivative is set to zero.
    "stationary_point": ""
    "(it/them/this/these/that/derivative/derivatives/gradient/gradients/score) (equal/) to (zero/0)|"
    "first order condition(s)|(at/for) (a/the) (stationary/critical) point|(derivative/gradient) vanishes|"
    "at the (optimum/minimum/maximum)|(其/之/它/上式/导数/偏导/梯度)(为/等于)(零/0)|驻点|一阶条件",
    "minimum": "minimi(s/z)(e/es/ed/er/ers/ing)|minimum|最小(化/值)|极小",
    "maximum": "maximi(s/z)(e/es/ed/er/ers/ing)|maximum|最大(化/值)|极大",
    "substitution": "change of variable(s)|(make/making/use/using/by/with) the substitution|u substitution|"
    "reparametri(s/z)(e/ing/ation)|换元|变量(替换/代换)",
    # Options follow, of which some are false.
    "quiz": "which of (the following/these)|true or false|multiple choice|"
    "(select/choose/mark/circle) (all/the correct)|(spot/find) the (error/mistake/flaw)|what is wrong|"
    "(下列/以下)(哪/说法/等式/各式/选项)|判断(题/正误/对错)|选择题",
    # What is supposed may be false.
    "contradiction": "contradiction|absurd|反证|矛盾",
    "algorithm": "algorithm|pseudocode|repeat|until convergence|(go/return) to step|iterat(e/es/ion/ions/ively)|"
    "update(s)|initiali(s/z)(e/ation)|算法|迭代|更新|初始化",
    # A value may be reported from data or from software, and so follow from nothing in the text.
    "data": "data( /)set|(the/our/these/this) data|(the/r/software) output|software|simulat(ed/ion)|"
    "we (observe/observed/measured)|p value|数据|输出结果|软件|模拟",
    # Also of any sentence that supposes something.
    "supposing": "assumption(s)|(assume/suppose) the following|假设|假定",
    # The names of standard formulas.
    "density": "densit(y/ies)|pdf|密度",
    "mass_function": "mass function|pmf|分布律|分布列|质量函数",
    "distribution_function": "distribution function|cdf|分布函数",
    "generating_function": "generating function|mgf|矩母函数|母函数",
    "likelihood": "likelihood|似然",
    "mse": "mean square(d) error|mse|均方误差",
    "sample_mean": "sample (mean/average)|样本均值",
    "sample_variance": "sample variance|样本方差",
    "sample_deviation": "sample standard deviation|样本标准差",
    "sample_covariance": "sample covariance|样本协方差",
    "correlation": "correlation( coefficient)|相关系数",
    "standard_error": "standard error(s)|标准误",
    "t_statistic": "t (statistic/test/ratio)|t(统计量/检验)",
    "f_statistic": "f (statistic/test/ratio)|f(统计量/检验)",
    "r_squared": "r squared|coefficient of determination|(决定/可决/判定)系数",
    "entropy": "entropy|熵",
    "cross_entropy": "cross entropy|交叉熵",
    "kl": "kl|kullback|relative entropy|相对熵",
    "sigmoid": "sigmoid|logistic function",
    "softmax": "softmax",
    # Phrases that only look like a cue.
    "": "degree(s) of|(a/little) bit|of degree|(tends/goes/converges/close) to (zero/0)",
}


@cache
def _lexicon() -> Lexicon:
    return Lexicon(CUES)


def cues_of(sentence: Sentence) -> set[str]:
    # The $t$ of "$t$-statistic" is a word.
    atoms = [atom.text.lower() if isinstance(atom, Math) else atom for atom in sentence.atoms]
    return {name for _, _, meanings in _lexicon().scan(atoms) for name in meanings if name}
