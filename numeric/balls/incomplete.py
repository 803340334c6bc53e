from numeric.balls.arithmetic import *
def gamma_p(a, x): return ONE if x is INF else ZERO if is_zero(x) else arb(x).gamma_lower(arb(a), regularized=1)
def gamma_q(a, x): return ZERO if x is INF else ONE if is_zero(x) else arb(x).gamma_upper(arb(a), regularized=1)
def beta_i(a, b, x): return x if x == 0 or x == 1 else arb(x).beta_lower(arb(a), arb(b), regularized=1)
