summary: bags cut into sub-tasks, and routines taught by showing
quick_minutes: 0.7
steps:
  data:
    run: bench data --seed {seed}
    seeds: [5]
    minutes: 2
    quick: --recordings 1 --pushes 1 --starts 1
tables:
  - |
    | Key | Meaning | Figure | Target |
    |---|---|---|---|
    | `segment_f1`, `joints_only_f1` | The 32 boundaries of the arm's moves, all lifts; and without the camera | {data.segment_f1:.2f}, {data.joints_only_f1:.2f} | 0.9 |
    | `by_hand_f1` | The 16 boundaries of moves by hand | {data.by_hand_f1:.2f} | |
    | `push_f1`, `push_joints_only_f1` | The 16 of the pushes; and without the camera | {data.push_f1:.3f}, {data.push_joints_only_f1:.3f} | |
    | `caption_accuracy` | The words are true | {data.caption_accuracy:of captions} | 95% |
    | `push_caption_accuracy` | The same for pushes | {data.push_caption_accuracy:of push_captions} | |
    | `segment_speed_cpu` | Bag time over CPU time, at 640x480 and 5 Hz | {data.segment_speed_cpu:.1f} | 10 |
    | `taught_success` | Each routine from two random starts, to within 2 cm | {data.taught_success:of rebuilds} | 90% |
