summary: PaLM-E's two tabletop domains, and its decisions on the arm
quick_minutes: 0.8
training:
  train:
    run: train palme --seed {seed} --episodes 0 --out weights
    seeds: [0]
    minutes: 35
    quick: --preset debug
steps:
  palme:
    run: bench planner --seed {seed}
    seeds: [1]
    minutes: 5
    env: {OMP_NUM_THREADS: "1"}
    quick: --episodes 1 --singles 1 --long 0
    retrained: --palme-weights weights
tables:
  - |
    | Key | Meaning | Figure | Target | Paper |
    |---|---|---|---|---|
    | `tamp_p1`, `tamp_p2` | Grasp a cube, or stack one on another, among 3 to 5 in piles. One step that cannot be done fails it | {palme.tamp_p1:.2f}, {palme.tamp_p2:.2f} | 0.98 | 0.981, 0.957 |
    | `tamp_8_objects` | The worse of the two with 8 cubes | {palme.tamp_8_objects:.2f} | 0.95 | 0.893 |
    | `tamp_320_examples` | The mean of the two. Training had only 320 plans a task | {palme.tamp_320_examples:.2f} | 0.95 | 0.949 |
    | `vqa` | The worst of q1 to q4: a colour, a side, what is below what, whether a plan is feasible | {palme.vqa:.2f} | 0.98 | |
    | `language_table_twin`, `_sort`, `_gather` | With 8 blocks: each to its twin, into corners by colour, all to one side | {palme.language_table_twin:.2f}, {palme.language_table_sort:.2f}, {palme.language_table_gather:.2f} | 0.95 | 0.588 at worst |
    | `goal_steps` | One step toward a random goal, among up to 12 objects, is the teacher's | {palme.goal_steps:.2f} | | |
    | `task_success` | [Tasks from the camera](#tasks-from-the-camera), with the goal given and with vetoes | {palme.task_success:of tasks} | | |
    | `veto_rate` | Of their steps | {palme.veto_rate:of decisions} | 5% at most | |
    | `decision_ms` | From a view to the instruction; median, on one thread | {palme.decision_ms:.0f} | 400 at most | 1,000 |
    | `questions_right`, `_wrong` | 200 of `ask`'s questions in the training wordings, with typos. It declines the rest | {palme.questions_right:.3f}, {palme.questions_wrong:.2f} | | |
    | `unseen_questions_right`, `_wrong` | The same in other model-written wordings | {palme.unseen_questions_right:.2f}, **{palme.unseen_questions_wrong:.2f}** | | |
