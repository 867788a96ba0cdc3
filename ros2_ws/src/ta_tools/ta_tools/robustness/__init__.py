"""The robustness benchmark: faults, an independent monitor, and the nodes that they try."""
