summary: HAL's two levels, on the arm
quick_minutes: 0.7
training:
  hir: {run: "train hir --seed {seed} --out hir", seeds: [0], minutes: 3.5, quick: --preset debug}
  dqn:
    run: train dqn --seed {seed} --policy-weights hir --out dqn
    seeds: [0]
    minutes: 8
    quick: --preset debug
steps:
  arm:
    run: bench hal --seed {seed} --episodes 0 --arm-trials 240
    seeds: [21]
    minutes: 5
    quick: --arm-trials 1
    retrained: --policy-weights hir --dqn-weights dqn
  search:
    run: >-
      bench tasks --seed {seed} --singles 60 --long 24
      --known-goals --policy hir --world-model false
    seeds: [8]
    minutes: 2
    quick: --singles 1 --long 1
    retrained: --policy-weights hir
pictures:
  hal-arm.png: {"Low level: its first choice": hir, "High level: success while exploring": dqn}
tables:
  - |
    | Trials | Passed | Vetoes | False successes |
    |---|---|---|---|
    | One instruction with no target pose, in one move (`arm_success`; target 98%) | {arm.arm_success:of arm_trials} | In {arm.arm_veto_rate:of arm_trials} | {arm.arm_false_successes}, with the next row |
    | Both levels on towers, rows and sorts, half of them disturbed (`arm_dqn_success`) | {arm.arm_dqn_success:of arm_dqn_trials} | {arm.arm_dqn_vetoes_per_task:.1f} a task | |
    | The low level under the search planner: single moves; long tasks | {search.single_success:of single_trials}; {search.long_success:of long_trials} | {search.vetoes} | {search.false_successes} |
