summary: the choice of which model answers a question
quick_minutes: 0.1
steps:
  router:
    run: train router --seed {seed} --out router-{seed}
    seeds: [0]
    minutes: 0.5
    quick: --steps 20
tables:
  - |
    | | Training wordings | Other wordings |
    |---|---|---|
    | Routed rightly | {router.right:.2f} | {router.unseen_right:.2f} |
