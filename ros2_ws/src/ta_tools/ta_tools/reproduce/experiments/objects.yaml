summary: unseen household objects, named in words and moved
quick_minutes: 0.5
steps:
  objects:
    run: bench objects --seed {seed} --present 96 --absent 24
    seeds: [8]
    minutes: 5.5
    quick: --present 1 --absent 1
tables:
  - |
    | Key | Meaning | Figure | Target |
    |---|---|---|---|
    | `pick_place_success` | Reported and true, with nothing tilted by 25° and nothing else moved by 2 cm. A refusal fails | {objects.pick_place_success:of present_trials} | 90% |
    | `absent_refused` | A named object was taken away: code 3, and no motion | {objects.absent_refused:of absent_trials} | |
    | `wrong_object_rate` | Something moved that should not have | {objects.wrong_object_rate:of trials} | 1% at most |
    | `false_successes` | Reported, and not true | {objects.false_successes} | |
    | `naming_ms` | A new phrase against ten encoded tracks; median | {objects.naming_ms:.0f} | 200 at most |
    | `task_s` | Simulated time of an errand that passes; median | {objects.task_s:.1f} | |
