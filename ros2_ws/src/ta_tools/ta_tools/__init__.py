"""The command line, batch runs, data generation, training and benchmarks."""
