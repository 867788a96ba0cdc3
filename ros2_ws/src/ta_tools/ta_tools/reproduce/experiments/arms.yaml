summary: tasks on the other arms, and with a wrist camera
quick_minutes: 0.6
cameras:
  wrist.yaml: {mount: panda_hand, position: [0.06, 0.0, 0.03], rpy: [0.0, 0.0, 90.0], fov: 58.0}
steps:
  fr3: &arm
    run: bench tasks --robot fr3 --seed {seed} --singles 24 --long 0 --known-goals
    seeds: [7]
    minutes: 0.5
    quick: --singles 1
  ur5:
    <<: *arm
    run: bench tasks --robot ur5 --seed {seed} --singles 24 --long 0 --known-goals
  ur5e:
    <<: *arm
    run: bench tasks --robot ur5e --seed {seed} --singles 24 --long 0 --known-goals
  so101:
    run: bench tasks --robot so101 --seed {seed} --singles 60 --long 4 --known-goals
    seeds: [7]
    minutes: 1.7
    quick: --singles 1 --long 1
  wrist:
    run: bench tasks --robot wrist.yaml --seed {seed} --singles 16 --long 4 --known-goals
    seeds: [1]
    minutes: 0.7
    quick: --singles 1 --long 1
tables:
  - |
    | Profile | Single moves | Median simulated time | Long tasks | False successes |
    |---|---|---|---|---|
    | `fr3` | {fr3.single_success:of single_trials} | {fr3.single_s:.1f} s | | {fr3.false_successes} |
    | `ur5` | {ur5.single_success:of single_trials} | {ur5.single_s:.1f} s | | {ur5.false_successes} |
    | `ur5e` | {ur5e.single_success:of single_trials} | {ur5e.single_s:.1f} s | | {ur5e.false_successes} |
    | `so101` | {so101.single_success:of single_trials} | {so101.single_s:.1f} s | {so101.long_success:of long_trials} | {so101.false_successes} |
    | `panda`, with a wrist camera | {wrist.single_success:of single_trials} | | {wrist.long_success:of long_trials} | {wrist.false_successes} |
