summary: HAL's two levels, in the paper's world
quick_minutes: 0.4
training:
  train:
    run: train hal --seed {seed} --out weights
    seeds: [0]
    minutes: 9
    env: {OMP_NUM_THREADS: "1"}
    quick: --preset debug
steps:
  hal:
    run: bench hal --seed {seed} --arm-trials 0
    seeds: [2000]
    minutes: 1
    quick: --episodes 1
    retrained: --weights weights
tables:
  - |
    | Key | Meaning | Figure | Target | Paper |
    |---|---|---|---|---|
    | `instructions_per_episode` | Fulfilled in 100 pushes, from state | {hal.instructions_per_episode:.1f} ± {hal.instructions_standard_error:.1f} | 36.5 | 21.5 |
    | `mixed_instructions_per_episode` | The same with mixed shapes and colours | {hal.mixed_instructions_per_episode:.1f} | | |
    | `train_minutes` | Of the low level | {hal.train_minutes:.1f} | 30 at most | |
    | `high_level_min` | Success within 100 pushes, on the worst of six long tasks | {hal.high_level_min:.2f} | 0.95 | |
    | `labelled_steps_per_s` | World steps with all hindsight labels, on two cores | {hal.labelled_steps_per_s:,.0f} | 2,350 | |
