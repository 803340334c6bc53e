from theorems.vocabulary.node import unfold
def lower(expr, definition): return unfold(expr)
