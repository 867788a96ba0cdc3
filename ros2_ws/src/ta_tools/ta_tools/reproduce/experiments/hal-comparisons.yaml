summary: HAL's ablations and rivals, trained for equal time
quick_minutes: 1.3
env: {OMP_NUM_THREADS: "1"}
steps:
  all:
    run: train hal --stages compare --seed {seed} --repeats 1 --out runs
    seeds: [0, 1, 2]
    minutes: 7.3
    quick: --preset debug
pictures:
  hal-comparisons.png: runs/comparisons.png
tables:
  - |
    | Low level | What it is | Trained instructions | Held-out instructions |
    |---|---|---|---|
    | `state` | Ours, smaller than the shipped one | {all.state:range .1f} | {all.state_held_out:range .1f} |
    | `pixels` | From 64x64 pixels, with 800 actions | {all.pixels:range .1f} | {all.pixels_held_out:range .1f} |
    | `learned-labels` | Relabelled by a learned checker and captioner | {all.learned-labels:range .1f} | {all.learned-labels_held_out:range .1f} |
    | `one-hot` | One symbol for each meaning | {all.one-hot:range .1f} | {all.one-hot_held_out:range .1f} |
    | `autoencoded` | The frozen code of a sentence autoencoder | {all.autoencoded:range .1f} | {all.autoencoded_held_out:range .1f} |
    | `no-relabelling` | Each step teaches only its own instruction | {all.no-relabelling:range .1f} | {all.no-relabelling_held_out:range .1f} |
    | `paper-recipe` | A GRU's last state, a relational network, and one goal a step | {all.paper-recipe:range .1f} | {all.paper-recipe_held_out:range .1f} |
    | `oracle` | A search two pushes deep in the simulator, on all instructions | {all.oracle:.1f} | |
  - |
    | High level | What it is | Long tasks solved |
    |---|---|---|
    | `hal` | Ours, over the shipped low levels | {all.hal:range .2f} |
    | `flat` | Double DQN on the pushes | {all.flat:range .2f} |
    | `option-critic` | Four learned options | {all.option-critic:range .2f} |
    | `hiro` | Subgoals that shift one object, with the off-policy correction | {all.hiro:range .2f} |
