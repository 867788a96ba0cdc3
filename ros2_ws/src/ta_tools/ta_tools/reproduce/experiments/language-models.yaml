summary: three language models, trained for equal time
quick_minutes: 0.8
env: {OMP_NUM_THREADS: "1"}
steps:
  small: &model
    run: >-
      train planner --seed {seed} --preset laptop --minutes 5 --batch-size 8 --english-passages 0
      --out small-{seed} --lm HuggingFaceTB/SmolLM2-135M-Instruct
    seeds: [0]
    minutes: 6
    quick: --preset debug
  large:
    <<: *model
    run: >-
      train planner --seed {seed} --preset laptop --minutes 5 --batch-size 8 --english-passages 0
      --out large-{seed} --lm HuggingFaceTB/SmolLM2-360M-Instruct --rank 8
    minutes: 8
  t5:
    <<: *model
    run: >-
      train planner --seed {seed} --preset laptop --minutes 5 --batch-size 8 --english-passages 0
      --out t5-{seed} --lm google/flan-t5-small --encoder-decoder
tables:
  - |
    | Model | Sentences seen | Right, on the `dev` voices |
    |---|---|---|
    | SmolLM2-135M-Instruct, which ships | {small.sentences:,.0f} | {small.dev_accuracy:.0%} |
    | SmolLM2-360M-Instruct, at rank 8 | {large.sentences:,.0f} | {large.dev_accuracy:.0%} |
    | flan-t5-small, without the grammar | {t5.sentences:,.0f} | {t5.dev_accuracy:.0%} |
