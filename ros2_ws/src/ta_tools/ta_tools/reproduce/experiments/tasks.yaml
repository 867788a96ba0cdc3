summary: single moves and long tasks, from the camera
quick_minutes: 0.3
steps:
  tasks:
    run: bench tasks --seed {seed} --singles 120 --long 36
    seeds: [10]
    minutes: 3.5
    quick: --singles 2 --long 1
tables:
  - |
    | Trials | Passed | Median simulated time |
    |---|---|---|
    | Single moves: to each side of, near, far, on, in, between, to a region, by a distance, off a stack | {tasks.single_success:of single_trials} | {tasks.single_s:.1f} s |
    | Four or more moves: towers, lines, sorting, swaps, digging out | {tasks.long_success:of long_trials} | {tasks.long_s:.0f} s |
    | False successes; bystanders moved | {tasks.false_successes}; {tasks.bystanders_moved} | |
