summary: boundaries, navigation and jumpy imagination, in the paper's worlds
quick_minutes: 0.9
env: {OMP_NUM_THREADS: "1"}
training:
  train:
    run: train vta --seed {seed} --out weights
    seeds: [0]
    minutes: 7.5
    quick: --minutes 0.01 --episodes 1
steps:
  rssm:  # Its weights do not ship.
    run: train vta --seed {seed} --preset comparisons --only rssm --out rssm-{seed}
    seeds: [0]
    minutes: 3
    quick: --minutes 0.01 --episodes 1
  hrssm:
    run: bench world-model --seed {seed} --clean 0 --mishaps 0 --traps 0 --learned 0
    seeds: [0, 1, 2]
    minutes: 0.3
    quick: --journeys 1
    retrained: --vta-weights weights
pictures:
  vta-balls.png: weights/vta-balls.png
  vta-tokens.png: weights/vta-tokens.png
  vta-maze.png: weights/vta-maze.png
tables:
  - |
    | F1 | Event | HRSSM | Change point | Best clock | Fire always |
    |---|---|---|---|---|---|
    | Two balls, 32x32 pixels (`balls_f1`; target 0.95) | Either hits a wall | **{hrssm.balls_f1:.3f}** | {hrssm.balls_f1_change_point:.2f} | {hrssm.balls_f1_clock:.2f} | {hrssm.balls_f1_always:.2f} |
    | Three balls, a token each (`tokens_f1`) | That ball hits a wall | **{hrssm.tokens_f1:.3f}** | {hrssm.tokens_f1_change_point:.2f} | {hrssm.tokens_f1_clock:.2f} | {hrssm.tokens_f1_always:.2f} |
    | Maze, 32x32 pixels (`maze_f1`) | A new corridor | **{hrssm.maze_f1:.3f}** | {hrssm.maze_f1_change_point:.2f} | {hrssm.maze_f1_clock:.2f} | {hrssm.maze_f1_always:.2f} |
  - |
    | Agent | Imagines | Success | Efficiency |
    |---|---|---|---|
    | HRSSM (`maze_success`; target 0.95) | 8 jumps | **{hrssm.maze_success:.2f}** | {hrssm.maze_efficiency:.2f} |
    | RSSM | 8 frames | {rssm.rssm_success:.2f} | {rssm.rssm_efficiency:.2f} |
    | RSSM | 64 frames | {rssm.rssm_success_far_sighted:.2f} | {rssm.rssm_efficiency_far_sighted:.2f} |
    | Random actions | | {hrssm.maze_success_wandering:.2f} | |
  - |
    | Key | 128 futures of eight jumps, with no images decoded | Figure | Target |
    |---|---|---|---|
    | `imagination_speedup` | Times as fast as the flat RSSM's steps over the same 51 frames or so | {hrssm.imagination_speedup:.1f} | 5 |
    | `imagination_speedup_same_model` | Times as fast as the HRSSM's own steps | {hrssm.imagination_speedup_same_model:.0f} | |
    | `maze_jumps_right`, `maze_steps_right` | Routes that end in the right corridor, after nine frames of context | {hrssm.maze_jumps_right:.2f}, {hrssm.maze_steps_right:.2f} | |
