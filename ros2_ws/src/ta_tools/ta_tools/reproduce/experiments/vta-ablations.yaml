summary: the HRSSM's limits, prior and loss, and its first 20 s of training
quick_minutes: 0.4
env: {OMP_NUM_THREADS: "1"}
steps:
  all:
    run: >-
      train vta --seed {seed} --preset comparisons --out runs-{seed} --only
      paper_limits nmax_halved nmax_doubled lmax_halved lmax_doubled plain_prior
      unpriced unpriced_plain_prior bound bound_plain_prior wide_palette race
    seeds: [0]
    minutes: 16
    quick: --minutes 0.002
tables:
  - |
    | Run | Change | F1 | Frames that fire | Error |
    |---|---|---|---|---|
    | `paper_limits` | None: Nmax is 5, and lmax 10 | {all.paper_limits_f1:.3f} | {all.paper_limits_firing_rate:.0%} | {all.paper_limits_error:.4f} |
    | `nmax_halved` | Nmax 2 | {all.nmax_halved_f1:.3f} | {all.nmax_halved_firing_rate:.0%} | {all.nmax_halved_error:.4f} |
    | `nmax_doubled` | Nmax 10 | {all.nmax_doubled_f1:.3f} | {all.nmax_doubled_firing_rate:.0%} | {all.nmax_doubled_error:.4f} |
    | `lmax_halved` | lmax 5 | {all.lmax_halved_f1:.3f} | {all.lmax_halved_firing_rate:.0%} | {all.lmax_halved_error:.4f} |
    | `lmax_doubled` | lmax 20 | {all.lmax_doubled_f1:.3f} | {all.lmax_doubled_firing_rate:.0%} | {all.lmax_doubled_error:.4f} |
    | `plain_prior` | No limits | {all.plain_prior_f1:.3f} | {all.plain_prior_firing_rate:.0%} | {all.plain_prior_error:.4f} |
    | `unpriced` | No price on a boundary; 45 s | {all.unpriced_f1:.3f} | {all.unpriced_firing_rate:.0%} | {all.unpriced_error:.4f} |
    | `unpriced_plain_prior` | No price and no limits; 45 s | {all.unpriced_plain_prior_f1:.3f} | {all.unpriced_plain_prior_firing_rate:.0%} | {all.unpriced_plain_prior_error:.4f} |
    | `bound` | The ELBO alone: no price, and no entropy bonus | {all.bound_f1:.3f} | {all.bound_firing_rate:.0%} | {all.bound_error:.4f} |
    | `bound_plain_prior` | The same, with no limits | {all.bound_plain_prior_f1:.3f} | {all.bound_plain_prior_firing_rate:.0%} | {all.bound_plain_prior_error:.4f} |
    | `wide_palette` | Seven colours in the decoder, in place of three | {all.wide_palette_f1:.3f} | {all.wide_palette_firing_rate:.0%} | {all.wide_palette_error:.4f} |
    | `race` | 20 s | {all.race_f1:.3f} | {all.race_firing_rate:.0%} | {all.race_error:.4f} |
