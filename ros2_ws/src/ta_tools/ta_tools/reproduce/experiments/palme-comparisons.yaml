summary: PaLM-E's encoders, recipes and mixtures, trained for equal time
quick_minutes: 2
env: {OMP_NUM_THREADS: "1"}
steps:  # The first makes the corpus and the geometry that all share.
  lora: &model
    run: >-
      train palme --seed {seed} --minutes 2.5 --encoder-minutes 2.5 --episodes 40
      --shared shared-{seed} --out lora-{seed} --encoders state masked osrt
    seeds: [0]
    minutes: 14
    quick: --preset debug --episodes 1
  vit:
    <<: *model
    run: >-
      train palme --seed {seed} --minutes 2.5 --encoder-minutes 2.5 --episodes 40
      --shared shared-{seed} --out vit-{seed} --encoders vit
    minutes: 6
  token_learner:
    <<: *model
    run: >-
      train palme --seed {seed} --minutes 2.5 --encoder-minutes 2.5 --episodes 40
      --shared shared-{seed} --out token_learner-{seed} --encoders token_learner
    minutes: 6
  frozen:
    <<: *model
    run: >-
      train palme --seed {seed} --minutes 2.5 --encoder-minutes 2.5 --episodes 40
      --shared shared-{seed} --out frozen-{seed} --encoders state --recipe frozen
    minutes: 3.5
  full:
    <<: *model
    run: >-
      train palme --seed {seed} --minutes 2.5 --encoder-minutes 2.5 --episodes 40
      --shared shared-{seed} --out full-{seed} --encoders state --recipe full
    minutes: 3.5
  tamp:
    <<: *model
    run: >-
      train palme --seed {seed} --minutes 2.5 --encoder-minutes 2.5 --episodes 40
      --shared shared-{seed} --out tamp-{seed} --encoders state --mixture tamp
    minutes: 3.5
  language_table:
    <<: *model
    run: >-
      train palme --seed {seed} --minutes 2.5 --encoder-minutes 2.5 --episodes 40
      --shared shared-{seed} --out language_table-{seed} --encoders state --mixture language_table
    minutes: 3.5
tables:
  - |
    | Encoder | Recipe | Mixture | `vqa` | p1 | p2 | 8 cubes | Twin | Sort | Gather | Perplexity | Position error |
    |---|---|---|---|---|---|---|---|---|---|---|---|
    | `state` | `lora` | `all` | {lora.vqa:.2f} | {lora.tamp_p1:.2f} | {lora.tamp_p2:.2f} | {lora.tamp_8_objects:.2f} | {lora.language_table_twin:.2f} | {lora.language_table_sort:.2f} | {lora.language_table_gather:.2f} | {lora.perplexity:.1f} | {lora.position_error_mm:.1f} mm |
    | `masked` | `lora` | `all` | {lora.masked_vqa:.2f} | {lora.masked_tamp_p1:.2f} | {lora.masked_tamp_p2:.2f} | {lora.masked_tamp_8_objects:.2f} | {lora.masked_language_table_twin:.2f} | {lora.masked_language_table_sort:.2f} | {lora.masked_language_table_gather:.2f} | {lora.perplexity:.1f} | {lora.masked_position_error_mm:.1f} mm |
    | `osrt` | `lora` | `all` | {lora.osrt_vqa:.2f} | {lora.osrt_tamp_p1:.2f} | {lora.osrt_tamp_p2:.2f} | {lora.osrt_tamp_8_objects:.2f} | {lora.osrt_language_table_twin:.2f} | {lora.osrt_language_table_sort:.2f} | {lora.osrt_language_table_gather:.2f} | {lora.perplexity:.1f} | {lora.osrt_position_error_mm:.0f} mm |
    | `vit` | `lora` | `all` | {vit.vqa:.2f} | {vit.tamp_p1:.2f} | {vit.tamp_p2:.2f} | {vit.tamp_8_objects:.2f} | {vit.language_table_twin:.2f} | {vit.language_table_sort:.2f} | {vit.language_table_gather:.2f} | {vit.perplexity:.1f} | {vit.position_error_mm:.0f} mm |
    | `token_learner` | `lora` | `all` | {token_learner.vqa:.2f} | {token_learner.tamp_p1:.2f} | {token_learner.tamp_p2:.2f} | {token_learner.tamp_8_objects:.2f} | {token_learner.language_table_twin:.2f} | {token_learner.language_table_sort:.2f} | {token_learner.language_table_gather:.2f} | {token_learner.perplexity:.1f} | {token_learner.position_error_mm:.0f} mm |
    | `state` | `frozen` | `all` | {frozen.vqa:.2f} | {frozen.tamp_p1:.2f} | {frozen.tamp_p2:.2f} | {frozen.tamp_8_objects:.2f} | {frozen.language_table_twin:.2f} | {frozen.language_table_sort:.2f} | {frozen.language_table_gather:.2f} | {frozen.perplexity:.1f} | |
    | `state` | `full` | `all` | {full.vqa:.2f} | {full.tamp_p1:.2f} | {full.tamp_p2:.2f} | {full.tamp_8_objects:.2f} | {full.language_table_twin:.2f} | {full.language_table_sort:.2f} | {full.language_table_gather:.2f} | {full.perplexity:.1f} | |
    | `state` | `lora` | `tamp` | {tamp.vqa:.2f} | {tamp.tamp_p1:.2f} | {tamp.tamp_p2:.2f} | {tamp.tamp_8_objects:.2f} | {tamp.language_table_twin:.2f} | {tamp.language_table_sort:.2f} | {tamp.language_table_gather:.2f} | {tamp.perplexity:.1f} | |
    | `state` | `lora` | `language_table` | {language_table.vqa:.2f} | {language_table.tamp_p1:.2f} | {language_table.tamp_p2:.2f} | {language_table.tamp_8_objects:.2f} | {language_table.language_table_twin:.2f} | {language_table.language_table_sort:.2f} | {language_table.language_table_gather:.2f} | {language_table.perplexity:.1f} | |
