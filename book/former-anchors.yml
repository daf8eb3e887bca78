# For each page: the anchor that a section had in an earlier edition, and the one that it has now.
book/01-useful:
  when-the-sample-gap-does-not-settle: when-the-sample-gap-converges
book/02-unfaithful:
  wrong-features-no-loss: wrong-features-no-utility-gap
  wrong-labels-no-loss: wrong-labels-no-utility-gap
  when-an-unfaithful-table-does-harm: when-unfaithful-data-does-harm
book/03-utility-bound:
  two-halves-of-a-distribution: measuring-what-can-go-wrong
  measuring-the-model-class: measuring-the-hypothesis-class
  how-tight-is-it: how-tight-is-the-bound
  when-it-fails-and-what-it-does-not-say: what-the-bound-does-not-say
book/04-worst-case:
  a-promise-for-every-class: the-worst-case-exactly
  how-fast-does-the-promise-improve: how-fast-does-the-worst-case-fall
book/06-fidelity:
  what-a-level-buys: from-synthetic-error-to-real-error
  five-cases: fidelity-levels-in-five-common-cases
book/07-rankings:
  one-class-is-enough-to-watch: it-is-enough-to-bound-the-better-class-s-risk
  carrying-a-mean-from-one-law-to-the-other: changing-the-feature-distribution
  two-ways-to-be-safe: two-cases-in-which-the-condition-is-easy-to-meet
book/08-mnist-gan:
  what-winning-the-game-would-buy: what-fooling-the-discriminator-would-guarantee
book/09-audit:
  a-perfect-generator-stands-accused: a-perfect-generator-can-look-faulty
  two-fits-one-test-set: the-paired-test
  when-the-fits-hardly-ever-disagree: when-the-classifiers-hardly-ever-disagree
  what-the-interval-covers-and-what-it-does-not: training-variability
  the-luck-of-training: estimating-training-variability-from-one-table
  the-verdict-in-words: saying-yes-non-inferiority
  rare-classes: what-an-average-hides
  would-you-pick-the-same-model: what-an-average-hides
  when-the-audit-misleads: leakage
book/10-kernel-kmeans:
  what-the-risk-rewards: which-partitions-have-a-low-risk
  when-it-says-little-and-when-it-fails: limits-of-the-bound
book/11-rademacher:
  chasing-coin-flips: fitting-random-signs
  putting-it-together: chaining
  the-square-root-is-really-there: a-lower-bound-on-the-complexity
  counting-single-centres: the-covering-number-of-one-centre
  second-reading-counting-without-linearity: second-reading-covering-numbers-from-shattering
book/12-rate:
  how-good-are-the-numbers: how-tight-are-the-bounds
book/13-seeding:
  missing-by-an-amount: an-additive-optimisation-error
  missing-by-a-factor: a-constant-approximation-factor
  a-start-with-a-guarantee: initialisation-with-a-guarantee
book/14-landmarks:
  a-rule-for-choosing-the-number-of-landmarks: how-to-choose-the-number-of-landmarks
  what-the-landmarks-cost: two-bounds-on-the-approximation-error
  uniform-landmarks-are-an-opinion-poll: uniform-landmarks-estimate-each-cluster-s-mean
  the-residual-is-a-certificate: the-mean-residual-is-a-certificate
book/15-own-data:
  a-kernel-that-follows-the-data: a-kernel-built-from-nearest-neighbours
  what-a-learnt-kernel-costs: the-risk-bound-for-a-learnt-kernel
  when-it-fails: when-the-clusters-look-wrong
book/16-centres-as-data:
  what-it-does-not: what-it-does-not-guarantee
book/api:
  audit-synthetic-data: tools
  cluster-with-kernels: tools
  the-exact-laboratory: read-with-the-book
  generators-and-learners: read-with-the-book
  the-theory-of-part-ii: read-with-the-book
  experiments: evidence
  data-and-files: tools
  notebooks-and-commands: read-with-the-book
book/more/04-rate-proof:
  putting-the-halves-together: adding-the-two-errors
  what-is-still-open: no-method-is-faster
book/more/09-calibration:
  a-generator-that-has-lost-most-of-the-signal: a-gap-at-the-margin
  a-destroyed-class: harm-to-one-subgroup-or-class
book/more/09-two-tables:
  wrong-labels-when-the-features-are-wrong-too: testing-whether-the-regression-functions-differ
book/more/11-blurring:
  what-it-is-worth: how-much-smaller-the-new-bound-is
book/more/14-effective-dimension:
  decay-like-a-power-is-not-enough: polynomial-decay-can-still-need-many-landmarks
  the-gaussian-kernel-has-few-directions-in-few-dimensions: the-effective-dimension-of-the-gaussian-kernel
  polynomial-decay-is-not-enough: polynomial-decay-can-still-need-many-landmarks
notebooks/01-useful:
  an-exact-laboratory: checking-the-theorem-exactly
notebooks/02-unfaithful:
  change-the-model-class: change-the-hypothesis-class
notebooks/03-utility-bound:
  a-correct-model-forgives-wrong-features: a-well-specified-class-tolerates-wrong-features
notebooks/04-worst-case:
  figure-10: the-paper-s-figure-10
notebooks/05-reversal:
  where-the-ranking-tips: where-the-ranking-changes
notebooks/07-rankings:
  a-correct-class-or-faithful-features: a-well-specified-class-or-faithful-features
  break-the-hypothesis: drop-the-assumption
  first-is-the-true-ranking-true: table-2
  every-cell: the-table
  how-fragile-is-a-close-ranking: the-table
  the-test-set: the-table
  the-penalty: the-table
  the-loss: the-table
  the-covariance: the-table
  can-any-choice-give-the-printed-table: the-table
notebooks/08-mnist-gan:
  draw-some-digits: figure-11-longer-training-better-digits
  does-model-3-always-lose-least: figure-12-does-the-ranking-hold
  going-further: your-turn-another-classifier
notebooks/11-rademacher:
  the-links-of-the-proof: the-steps-of-the-proof
notebooks/14-landmarks:
  both-sides-of-lemma-8: how-tight-are-the-bounds
  a-rule: checking-a-choice-of-m
notebooks/15-own-data:
  is-the-reported-risk-the-true-one: checking-the-reported-risk-by-hand
  many-blobs-local-search-earns-its-keep: many-blobs-why-local-search-helps
notebooks/16-centres-as-data:
  does-a-lower-risk-buy-a-lower-gap: does-a-lower-clustering-risk-cause-a-lower-utility-gap
  a-model-that-meets-the-hypotheses: a-model-that-satisfies-the-assumptions
