"""Skills, motion, the safety filter and the driver adapters."""
