summary: reading sentences in voices that were not trained on
quick_minutes: 1.8
training:  # Each run goes on from the one before it.
  first: &run
    run: train planner --seed {seed} --preset gpu --steps 881 --english-passages 0 --out first
    seeds: [0]
    minutes: 310  # It took 5 on an H100.
    quick: --preset debug --steps 2 --batch-size 2 --english-passages 0
  second:
    <<: *run
    run: >-
      train planner --seed {seed} --preset laptop --steps 1417 --learning-rate 3e-4
      --start first --out second
    seeds: [1]
    minutes: 32
  third:
    <<: *run
    run: >-
      train planner --seed {seed} --preset laptop --steps 494 --learning-rate 3e-4
      --start second --out third
    seeds: [2]
    minutes: 17
  fourth:
    <<: *run
    run: >-
      train planner --seed {seed} --preset laptop --steps 277 --learning-rate 2e-4
      --start third --out fourth
    seeds: [3]
    minutes: 7
  fifth:
    <<: *run
    run: >-
      train planner --seed {seed} --preset laptop --steps 154 --batch-size 32 --learning-rate 4e-4
      --start fourth --out fifth
    seeds: [4]
    minutes: 10
  sixth:
    <<: *run
    run: >-
      train planner --seed {seed} --preset laptop --steps 289 --batch-size 32 --learning-rate 5e-4
      --start fifth --out sixth
    seeds: [5]
    minutes: 22
  seventh:
    <<: *run
    run: >-
      train planner --seed {seed} --preset laptop --steps 120 --batch-size 32 --learning-rate 2.5e-4
      --start sixth --out weights
    seeds: [6]
    minutes: 10
steps:  # Scoring draws nothing at random, so it has no seed.
  test: {run: bench language, minutes: 2, quick: --every 200, retrained: --planner-weights weights}
  household:
    run: bench language --split household
    minutes: 0.8
    quick: --every 36
    retrained: --planner-weights weights
tables:
  - |
    | Key | Meaning | `test` | `household` |
    |---|---|---|---|
    | `sentences` | | {test.sentences} | {household.sentences} |
    | `heldout_accuracy` | The goal is right | {test.heldout_accuracy:.3f} | {household.heldout_accuracy:of sentences} |
    | `worst_voice_accuracy` | The same in the worst voice | {test.worst_voice_accuracy:.3f} | |
    | `right_without_asking` | Right and confident enough to act, or rightly does nothing | {test.right_without_asking:.3f} | |
    | `wrong_and_confident` | Wrong, confident, and would be carried out on some table | {test.wrong_and_confident:.3f} | {household.wrong_and_confident:of sentences} |
    | `refusal_recall` | Of the requests to refuse, those on which it would not act | {test.refusal_recall:.3f} | |
    | `asks_rate` | Of the others, those on which it would ask first | {test.asks_rate:.3f} | |
    | `calibration_error` | The mean gap between confidence and accuracy, over ten bins | {test.calibration_error:.3f} | |
    | `goal_ms` | Median time for a sentence | {test.goal_ms:.0f} | |
    | `speedup_vs_generate` | Over `transformers`' greedy `generate`, on about 40 sentences | {test.speedup_vs_generate:.1f} | |
    | `english_perplexity` | On Python's language reference; and untuned | {test.english_perplexity:.1f}; {test.english_perplexity_untuned:.1f} | |
