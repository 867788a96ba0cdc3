"""Training of `policy:=hir`, the arm's low level."""
