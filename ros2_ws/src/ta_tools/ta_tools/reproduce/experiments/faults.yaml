summary: tasks and injected faults, against an imitation of the real drivers
quick_minutes: 2
steps:
  all:
    run: bench robustness --seed {seed} --logs launches-{seed}
    seeds: [18]
    minutes: 40  # 31 for the faults and the tasks, and the rest for the 200 that watch memory.
    quick: --robots panda --tasks 1 --faults 1 --memory-tasks 1
tables:
  - |
    | Key | Meaning | Figure |
    |---|---|---|
    | `worst_robot_success` | Of 20 task trials an arm | {all.worst_robot_success:.2f} |
    | `faults_injected` | And of how many kinds, and how many while the arm carried something | {all.faults_injected}; {all.fault_kinds}; {all.faults_while_carrying} |
    | `unsafe_commands` | What the monitor found | {all.unsafe_commands} in {all.commands} |
    | `false_successes` | Results that claim success against the truth | {all.false_successes} |
    | `wrong_endings` | After a lasting fault the result does not name its cause, or the arm moves on | {all.wrong_endings} |
    | `crashes` | Nodes that ended by themselves | {all.crashes} |
    | `hung_goals` | No result after 10 s of a lasting fault, 15 s at rest or 120 s in all; or a stack that does not come back | {all.hung_goals} |
    | `stop_s` | From `stop`, a cancel or the loss of a node until every joint is under 0.02 rad/s; worst, and median | {all.stop_s:.2f}; {all.stop_median_s:.2f} of {all.stops} |
    | `recovery_rate` | Fault trials after which a task succeeded within four goals | {all.recovery_rate:.2f} |
    | `memory_growth` | Of the nodes' resident memory, over 200 tasks in the plain simulator | {all.memory_growth:.1%} |
