summary: three learned parts, before and after they adapt to a person's bags
quick_minutes: 0.9
steps:
  bags:
    run: bench demonstrations --seed {seed} --out bags-{seed}
    seeds: [9]
    minutes: 1
    quick: --steered 1 --worded 3
  hir: &part
    run: train hir --seed {seed} --data bags-{seed}/worded --out hir-{seed}
    seeds: [9]
    minutes: 0.7
    quick: --preset debug
  world:
    <<: *part
    run: train world-model --seed {seed} --data bags-{seed}/steered --out world-model-{seed}
  planner:
    <<: *part
    run: >-
      train planner --seed {seed} --preset laptop --steps 30 --batch-size 12
      --data bags-{seed}/worded --out planner-{seed}
    minutes: 2.5
    quick: --preset debug --steps 2 --batch-size 2
tables:
  - |
    | Part | Key | Meaning | Before | After |
    |---|---|---|---|---|
    | `hir` | `place_error_mm` | From where the person set it | {hir.place_error_mm_before:.1f} | {hir.place_error_mm_after:.1f} |
    | | `practice_success` | On the kinematic table | {hir.practice_success_before:.2f} | {hir.practice_success_after:.2f} |
    | `world-model` | `prediction_nats` | Surprise at undisturbed views | {world.prediction_nats_before:.2f} | {world.prediction_nats_after:.2f} |
    | | `false_alarms` | | {world.false_alarms_before} | {world.false_alarms_after} |
    | | `shoves_noticed` | Resting views in which a shove would alarm | {world.shoves_noticed_before:.2f} | {world.shoves_noticed_after:.2f} |
    | `planner` | `own_accuracy` | On the person's wordings | {planner.own_accuracy_before:of held_out_sentences} | {planner.own_accuracy_after:of held_out_sentences} |
    | | `general_accuracy` | On a sample of the `dev` voices | {planner.general_accuracy_before:.2f} | {planner.general_accuracy_after:.2f} |
