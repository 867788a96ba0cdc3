summary: start-up, latency, speed and memory of the running nodes
quick_minutes: 4.5
steps:
  usual: &usual
    run: bench stack --first-seed {seed}
    seeds: [300]
    minutes: 2.8
    quick: --moves 1
  small: &small
    <<: *usual
    run: bench stack --first-seed {seed} --moves 3 --objects 2 --resolution 320x240
    minutes: 1.3
  large: &large
    <<: *usual
    run: bench stack --first-seed {seed} --moves 3 --objects 12 --resolution 1280x720 --long
    minutes: 2.0
  usual_avx2:
    <<: *usual
    env: &avx2
      ATEN_CPU_CAPABILITY: avx2
      ONEDNN_MAX_CPU_ISA: AVX2
      MKL_ENABLE_INSTRUCTIONS: AVX2
      OPENBLAS_CORETYPE: Haswell
      OPENCV_CPU_DISABLE: AVX512-SKX,AVX512-ICL
      NPY_DISABLE_CPU_FEATURES: X86_V4 AVX512_ICL AVX512_SPR
  small_avx2: {<<: *small, env: *avx2}
  large_avx2: {<<: *large, env: *avx2}
tables:
  - |
    | Key | Meaning | Target | Usual | Small | Large |
    |---|---|---|---|---|---|
    | `first_motion_s` | From sending a goal until a joint moves; median | 0.5 | {usual.first_motion_s:.2f} ({usual_avx2.first_motion_s:.2f}) | {small.first_motion_s:.2f} ({small_avx2.first_motion_s:.2f}) | {large.first_motion_s:.2f} ({large_avx2.first_motion_s:.2f}) |
    | `move_s` | From then until the result, the last look included; median, simulated | 4 | {usual.move_s:.1f} ({usual_avx2.move_s:.1f}) | {small.move_s:.1f} ({small_avx2.move_s:.1f}) | {large.move_s:.1f} ({large_avx2.move_s:.1f}) |
    | `perception_ms` | One frame during those moves; mean | 20 | {usual.perception_ms:.1f} ({usual_avx2.perception_ms:.1f}) | {small.perception_ms:.1f} ({small_avx2.perception_ms:.1f}) | {large.perception_ms:.1f} ({large_avx2.perception_ms:.1f}) |
    | `perception_p99_ms` | Its 99th percentile | | {usual.perception_p99_ms:.0f} ({usual_avx2.perception_p99_ms:.0f}) | {small.perception_p99_ms:.0f} ({small_avx2.perception_p99_ms:.0f}) | {large.perception_p99_ms:.0f} ({large_avx2.perception_p99_ms:.0f}) |
    | `control_p99_ms` | One low-level cycle while the planner reads 1,000-character tasks without a pause | 5 | {usual.control_p99_ms:.1f} ({usual_avx2.control_p99_ms:.1f}) | {small.control_p99_ms:.1f} ({small_avx2.control_p99_ms:.1f}) | {large.control_p99_ms:.1f} ({large_avx2.control_p99_ms:.1f}) |
    | `batch_speed` | Simulated over wall time of `./ta run`, start-up included | 4 or more | {usual.batch_speed:.1f} ({usual_avx2.batch_speed:.1f}) | {small.batch_speed:.1f} ({small_avx2.batch_speed:.1f}) | {large.batch_speed:.1f} ({large_avx2.batch_speed:.1f}) |
    | `ready_s` | From launch until a goal is accepted, with warm caches | 8 | {usual.ready_s:.1f} ({usual_avx2.ready_s:.1f}) | {small.ready_s:.1f} ({small_avx2.ready_s:.1f}) | {large.ready_s:.1f} ({large_avx2.ready_s:.1f}) |
    | `memory_gb` | Proportional set size of all seven nodes | 2 | {usual.memory_gb:.2f} ({usual_avx2.memory_gb:.2f}) | {small.memory_gb:.2f} ({small_avx2.memory_gb:.2f}) | {large.memory_gb:.2f} ({large_avx2.memory_gb:.2f}) |
    | `idle_cpu` | Cores that all but the simulator use with no goal | 0.15 | {usual.idle_cpu:.2f} ({usual_avx2.idle_cpu:.2f}) | {small.idle_cpu:.2f} ({small_avx2.idle_cpu:.2f}) | {large.idle_cpu:.2f} ({large_avx2.idle_cpu:.2f}) |
    | `success_rate` | Of the moves | | {usual.success_rate:.0%} ({usual_avx2.success_rate:.0%}) | {small.success_rate:.0%} ({small_avx2.success_rate:.0%}) | {large.success_rate:.0%} ({large_avx2.success_rate:.0%}) |
