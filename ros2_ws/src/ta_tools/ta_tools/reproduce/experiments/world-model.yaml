summary: boundaries, surprise and imagination, on the arm
quick_minutes: 0.9
training:
  train:
    run: train world-model --seed {seed} --out weights
    seeds: [0]
    minutes: 12
    quick: --preset debug
steps:
  arm:
    run: bench world-model --seed {seed} --arm-only --clean 48 --mishaps 80 --traps 40 --learned 16
    seeds: [7]
    minutes: 6
    quick: --clean 4 --mishaps 2 --traps 1 --learned 1
    retrained: --world-model-weights weights
tables:
  - |
    | F1 | Events | HRSSM | Change point | Gripper's width | Best clock | Every view |
    |---|---|---|---|---|---|---|
    | 48 tasks (`arm_f1`; target 0.92) | {arm.arm_events} | {arm.arm_f1:.3f} | {arm.arm_f1_change_point:.3f} | {arm.arm_f1_gripper:.2f} | {arm.arm_f1_clock:.2f} | {arm.arm_f1_always:.2f} |
    | The 12 pushes among them (`push_f1`) | {arm.push_events} | {arm.push_f1:.3f} | {arm.push_f1_change_point:.3f} | {arm.push_f1_gripper:.2f} | {arm.push_f1_clock:.2f} | {arm.push_f1_always:.2f} |
  - |
    | Key | Meaning | Figure | Target |
    |---|---|---|---|
    | `boundary_lag_s` | From an event to its view, plus one update; median. Perception and DDS come on top | {arm.boundary_lag_s:.2f} | 0.3 at most |
    | `step_ms` | CPU time of one update; median | {arm.step_ms:.1f} | 5 at most |
    | `surprise_recall` | Alarms within 0.5 s of a slip, or of a shove of 7 cm | {arm.surprise_recall:of mishaps} | 95% |
    | `mishaps_overcome` | Of those tasks, the ones that still reported success | {arm.mishaps_overcome} | |
    | `false_alarms_per_20` | Of the undisturbed tasks | {arm.false_alarms_per_20:.2f} | 1 at most |
    | `trap_success_with`, `_without` | 40 traps passed, with the world model and without | **{arm.trap_success_with:.2f}**, {arm.trap_success_without:.2f} | A gain of 0.2 |
    | `trap_goal_met_with`, `_without` | The goal was met in the end, whatever fell on the way | {arm.trap_goal_met_with:.2f}, {arm.trap_goal_met_without:.3f} | |
    | `all_learned_success` | Stacking and arranging under `preset:=learned`, half of them long tasks | {arm.all_learned_success:of all_learned_trials} | 95% |
    | `all_learned_vetoes` | In their subgoals | {arm.all_learned_vetoes} in {arm.all_learned_subgoals} | |
