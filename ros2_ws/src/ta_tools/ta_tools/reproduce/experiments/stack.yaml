summary: start-up, latency, speed and memory of the running nodes
quick_minutes: 0.8
steps:
  native: {run: "bench stack --first-seed {seed}", seeds: [100], minutes: 1.4, quick: --moves 1}
tables:
  - |
    | Key | Meaning | Figure |
    |---|---|---|
    | `ready_s` | From launch until a goal is accepted, with warm caches | {native.ready_s:.1f} |
    | `first_motion_s` | From sending a goal until a joint moves; median | {native.first_motion_s:.2f} |
    | `move_s` | From then until the result, the last look included; median, simulated | {native.move_s:.1f} |
    | `real_time_factor` | Simulated over wall time, unthrottled; median | {native.real_time_factor:.1f} |
    | `memory_gb` | Proportional set size of the six nodes | {native.memory_gb:.2f} |
