# The ledger: every numbered item of both papers. docs/contributing.md describes the keys.

- paper: utility
  item: Question 1
  page: book/01-useful.md
  label: utility-questions
  verdict: definition
  note: When do models trained on synthetic data do as well as those trained on real data? Made precise
    by the utility gap, and answered by the paper's Theorems 1 to 4.

- paper: utility
  item: Question 2
  page: book/01-useful.md
  label: utility-questions
  verdict: definition
  note: When does synthetic data rank models as real data does? Made precise by the paper's Definition
    2, and answered by its Theorems 5 and 6.

- paper: utility
  item: Definition 1
  page: book/03-utility-bound.md
  check: tests/theory/test_finite.py::test_ipm_over_indicators_is_total_variation
  verdict: definition
  note: The integral probability metric; over all indicators it equals total variation, checked in
    fractions.

- paper: utility
  item: Definition 2
  page: book/05-reversal.md
  uses: [utility-gap]
  check: tests/theory/test_reversal.py::test_display12_fails_at_equality
  verdict: definition
  note: A comparison is consistent when the difference in real risk has the same sign after real and
    after synthetic training. A tie counts as a failure.

- paper: utility
  item: Definition 3
  page: book/06-fidelity.md
  picture: picture-utility-definition-3
  check: tests/theory/test_fidelity.py::test_smallest_v_is_valid_and_attained
  verdict: definition
  note: The (V, d) fidelity level; the least V on a finite space is checked against a search in fractions.

- paper: utility
  item: Assumption 1
  page: book/04-worst-case.md
  picture: picture-utility-assumption-1
  check: tests/theory/test_worst_case.py::test_assumption1_constant_of_a_straight_line
  verdict: definition
  note: Tsybakov's margin condition, that the regression function is rarely near one half; the smallest
    constant is computed exactly for a straight line.

- paper: utility
  item: Assumption 2
  page: book/04-worst-case.md
  check: tests/theory/test_worst_case.py::test_assumption2_best_discriminator_scores_twice_the_total_variation
  verdict: definition
  note: The discriminator may be any function bounded by one; its best score is checked to be exactly
    twice the total variation distance.

- paper: utility
  item: Assumption 3
  page: book/04-worst-case.md
  check: tests/theory/test_worst_case.py::test_assumption3_does_not_make_fourier_coefficients_decay
  verdict: definition
  note: The density and the regression function have square-integrable derivatives; the density 2x shows
    that this does not control Fourier coefficients.

- paper: utility
  item: Theorem 1
  page: book/01-useful.md
  proof: here
  uses: [utility-gap]
  check: tests/theory/test_bounds.py::test_theorem1_on_random_problems
  verdict: exact
  note: The sample gap lies within Δ₁ + Δ₂ of U, checked in fractions on random problems; the remark
    that Δ₁ and Δ₂ vanish needs a hypothesis.

- paper: utility
  item: Theorem 2
  page: book/03-utility-bound.md
  proof: here
  repaired: true
  uses: [utility-gap, utility-definition-1, toolbox-jensen]
  check: tests/theory/test_utility_bound.py::test_theorem2_fails_as_printed_and_holds_repaired
  verdict: corrected
  note: The utility bound needs the square root of Λ; this test keeps an exact counterexample to the
    printed form, and test_theorem2_on_random_problems checks the repair on 3,000 problems.

- paper: utility
  item: Theorem 3
  page: book/04-worst-case.md
  proof: here
  uses: [utility-theorem-2, utility-lemma-2]
  check: tests/theory/test_worst_case.py::test_direct_bound_lies_between_the_worst_case_and_theorem3
  verdict: exact
  note: Total variation and the label error bound the gap of every class; checked against the exact
    worst case of random finite problems.

- paper: utility
  item: Theorem 4
  page: book/04-worst-case.md
  picture: picture-utility-theorem-4
  proof: from-cited
  repaired: true
  uses: [utility-assumption-2, utility-assumption-3, utility-direct-bound, utility-feature-rate, utility-label-rate]
  check: tests/theory/test_rate_proof.py::test_piecewise_polynomials_have_the_feature_rate_without_periodicity
  verdict: corrected
  note: The worst-case gap falls at a nonparametric rate, if the density is bounded or the dimension is
    not too high. The generator's rate is checked by quadrature, and the labeller's lemma by lemma; no
    network is trained.

- paper: utility
  item: Theorem 5
  page: book/07-rankings.md
  proof: here
  repaired: true
  uses: [utility-transfer, utility-definition-2, toolbox-jensen]
  check: tests/theory/test_rankings.py::test_theorem5_as_printed_certifies_a_reversed_ranking
  verdict: corrected
  note: A ranking is preserved if the margin is at least the label-error term. This needs (d + 1) V to
    be at least 1, as a four-point counterexample shows.

- paper: utility
  item: Theorem 6
  page: book/07-rankings.md
  proof: here
  repaired: true
  uses: [utility-theorem-5]
  check: tests/theory/test_rankings.py::test_theorem6_against_an_exact_chance_of_reversal
  verdict: corrected
  note: Reversals become exponentially rare, with the repair of Theorem 5; checked against an exact
    binomial probability.

- paper: utility
  item: Lemma 1
  page: book/06-fidelity.md
  picture: picture-utility-lemma-1
  proof: here
  uses: [utility-definition-3, toolbox-jensen]
  check: tests/theory/test_fidelity.py::test_lemma1_on_finite_problems
  verdict: exact
  note: All five cases hold, with the proofs of cases 3 and 5 repaired; this test checks cases 1 to
    3 in fractions, and test_lemma1_exponential and test_lemma1_gaussian check the others against
    closed-form tails.

- paper: utility
  item: Lemma 2
  page: book/04-worst-case.md
  proof: here
  uses: [utility-assumption-1, toolbox-jensen]
  check: tests/theory/test_worst_case.py::test_lemma2_exponent_is_attained
  verdict: exact
  note: Under the margin condition, the error Υ on flipped labels is of higher order than the label
    error; the bound is checked on a family that attains its exponent.

- paper: utility
  item: Corollary 1
  page: book/03-utility-bound.md
  proof: here
  repaired: true
  uses: [utility-theorem-2]
  check: tests/theory/test_utility_bound.py::test_corollary1_holds_when_q_covers_p
  verdict: corrected
  note: A well-specified class has U = 0 if the generator has the real Bayes classifier and covers the real
    data; checked exactly on random problems. Without coverage, a wrong classifier can tie with the
    Bayes classifier in synthetic risk.

- paper: utility
  item: Corollary 2
  page: book/07-rankings.md
  proof: here
  uses: [utility-theorem-6, utility-example-4]
  check: tests/theory/test_rankings.py::test_corollary2_needs_no_repair
  verdict: exact
  note: A well-specified class wins as n grows at every fidelity level; its key inequality is checked on
    random finite problems, small levels included.

- paper: utility
  item: Example 1
  page: book/02-unfaithful.md
  picture: picture-utility-example-1
  uses: [utility-gap]
  check: tests/theory/test_step_examples.py::test_example1_has_no_gap_whatever_the_features
  verdict: exact
  note: The right labels on the wrong features give U = 0, in fractions and by quadrature and simulation;
    the text after it has a typo.

- paper: utility
  item: Example 2
  page: book/02-unfaithful.md
  picture: picture-utility-example-2
  repaired: true
  uses: [utility-gap]
  check: tests/theory/test_step_examples.py::test_example2_has_no_gap_over_its_whole_range
  verdict: corrected
  note: The wrong labels on the right features give U = 0 for every β, checked in fractions; the density
    and the explanation are repaired.

- paper: utility
  item: Example 3
  page: book/06-fidelity.md
  picture: picture-utility-example-3
  check: tests/theory/test_fidelity.py::test_example3_has_infinite_chi_squared
  verdict: exact
  note: Two triangular densities have infinite χ²; the truncated integral matches a closed form that
    diverges.

- paper: utility
  item: Example 4
  page: book/07-rankings.md
  picture: picture-utility-example-4
  proof: here
  repaired: true
  uses: [utility-theorem-5]
  check: tests/theory/test_rankings.py::test_example4_margin_is_the_excess_risk
  verdict: corrected
  note: When one class is well-specified, the margin is the other's excess risk, without the printed
    square root.

- paper: utility
  item: Example 5
  page: book/07-rankings.md
  picture: picture-utility-example-5
  proof: here
  repaired: true
  uses: [utility-theorem-5]
  check: tests/theory/test_rankings.py::test_example5_margin_is_the_gap
  verdict: corrected
  note: With faithful features the margin is the difference between the excess risks, without the
    printed square roots.

- paper: utility
  item: Section 5.1
  page: book/05-reversal.md
  label: utility-reversal-example
  picture: picture-utility-reversal
  repaired: true
  uses: [utility-definition-2]
  check: tests/theory/test_reversal.py::test_section51_reverses_for_every_tilt
  verdict: corrected
  note: The ranking reverses whenever the two densities differ, checked in fractions on a grid of
    α; the paper prints the densities exchanged.

- paper: utility
  item: Table 1
  page: book/03-utility-bound.md
  label: utility-table-1
  repaired: true
  uses: [utility-theorem-2]
  check: tests/theory/test_utility_bound.py::test_table1_rows
  verdict: corrected
  note: The terms vanish as listed if the generator covers the real data and, in the last row, the real
    minimiser is the Bayes classifier; every row is checked in fractions.

- paper: utility
  item: Table 2
  page: notebooks/07-rankings.md
  check: tests/experiments/test_findings_utility.py::test_table2_on_record
  verdict: inconclusive
  findings: {inconclusive: 6}
  note: The correct feature map always wins, and close pairs keep their order more often with faithful
    features. We confirm the first claim in nearly every setting that gives the paper's ranking on real
    data. The second depends on choices that the paper leaves open.

- paper: utility
  item: Figure 1
  page: notebooks/01-useful.md
  label: utility-figure-1
  picture: utility-figure-1
  check: tests/theory/test_useful.py::test_figure1_deleting_the_mistakes_keeps_the_best_line
  verdict: illustration
  note: Two feature distributions share a best line; redrawn from the caption, with the lines and
    risks computed on a grid.

- paper: utility
  item: Figure 2
  page: book/01-useful.md
  label: utility-figure-2
  picture: utility-figure-2
  verdict: illustration
  note: The route from a real table through a generator to a classifier, redrawn from the text.

- paper: utility
  item: Figure 3
  page: notebooks/01-useful.md
  label: utility-figure-3
  picture: utility-figure-3
  check: tests/experiments/test_findings_utility.py::test_figure3_on_record
  verdict: statistical
  findings: {reproduced: 3}
  note: >-
    The estimation errors vanish for all four generators, and the Gaussian copula has the smallest
    utility gap.

- paper: utility
  item: Figure 4
  page: notebooks/02-unfaithful.md
  label: utility-figure-4
  picture: utility-figure-4
  check: tests/experiments/test_findings_utility.py::test_figure4_on_record
  verdict: inconclusive
  findings: {inconclusive: 4}
  note: >-
    Utility and fidelity improve together as the generator sees more data. Our estimates mostly
    agree, but we have too few fits to be sure.

- paper: utility
  item: Figure 5
  page: book/03-utility-bound.md
  label: utility-figure-5
  picture: utility-figure-5
  check: tests/theory/test_utility_bound.py::test_figure5_each_half_moves_only_its_own_terms
  verdict: illustration
  note: The split of a distribution into features and labels, redrawn; an error in one of them leaves
    the other's terms of the bound at zero.

- paper: utility
  item: Figure 6
  page: notebooks/03-utility-bound.md
  label: utility-figure-6
  picture: utility-figure-6
  check: tests/theory/test_utility_bound.py::test_figure6_parabolas_survive_a_tilt_that_ruins_lines
  verdict: illustration
  note: 'Redrawn with computed boundaries: tilted features move the best line and not the best parabola,
    checked exactly on a grid.'

- paper: utility
  item: Figure 7
  page: book/04-worst-case.md
  label: utility-figure-7
  picture: utility-figure-7
  check: tests/theory/test_truncated_normal.py::test_figure7_labeller_learns_the_rule_and_repeats_with_its_seed
  verdict: illustration
  note: Generate features, then label them; redrawn from the text, and both labellers are checked to
    learn the true labels.

- paper: utility
  item: Figure 8
  page: notebooks/05-reversal.md
  label: utility-figure-8
  picture: utility-figure-8
  check: tests/theory/test_reversal.py::test_figure8_interval_is_sufficient_but_not_necessary
  verdict: corrected
  note: The safe interval, redrawn with exact risks, must exclude its right end. On random problems,
    lying in it is sufficient for a consistent ranking, but not necessary.

- paper: utility
  item: Figure 9
  page: notebooks/06-fidelity.md
  label: utility-figure-9
  picture: utility-figure-9
  check: tests/theory/test_fidelity.py::test_figure9_tails_match_quadrature_and_simulation
  verdict: exact
  note: Example 3 has level (2, 1); the redrawn tail matches quadrature and simulation and stays below
    2/C.

- paper: utility
  item: Figure 10
  page: notebooks/04-worst-case.md
  check: tests/experiments/test_findings_utility.py::test_figure10_on_record
  verdict: inconclusive
  findings: {reproduced: 2, inconclusive: 2}
  note: >-
    With wrong features, the gap vanishes only for the correct feature map. We find that too, but
    cannot settle where some curves end.

- paper: utility
  item: Figure 11
  page: notebooks/08-mnist-gan.md
  check: tests/experiments/test_findings_utility.py::test_figure11_on_record
  verdict: statistical
  findings: {reproduced: 1}
  note: >-
    Generated digits grow more like real ones from 100 to 400 epochs. We measure this on one GAN.

- paper: utility
  item: Figure 12
  page: notebooks/08-mnist-gan.md
  check: tests/experiments/test_findings_utility.py::test_figure12_on_record
  verdict: inconclusive
  findings: {reproduced: 3, inconclusive: 2}
  note: >-
    Three classifiers keep their ranking when trained on generated digits, and the deepest loses
    least. Their accuracies on real digits depend on when training stops.

- paper: kmeans
  item: Definition 1
  page: book/11-rademacher.md
  picture: picture-chasing-signs
  repaired: true
  check: tests/theory/test_clustering_complexity.py::test_definition_1_matches_plain_loops
  verdict: corrected
  note: Clustering Rademacher complexity, with centres restricted to the unit ball; computed over
    every sign vector.

- paper: kmeans
  item: Definition 2
  page: book/11-rademacher.md
  picture: picture-cover-and-chain
  check: tests/theory/test_clustering_complexity.py::test_definition_2_covers_need_not_belong_to_the_class
  verdict: definition
  note: Covering numbers; the pointwise one, which bounds the other, is computed exactly for small
    classes.

- paper: kmeans
  item: Definition 3
  page: book/11-rademacher.md
  check: tests/theory/test_clustering_complexity.py::test_definition_3_orthonormal_points_are_shattered_at_scale_four_over_root_d
  verdict: definition
  note: Fat-shattering dimension; one centre is found to shatter four orthonormal points at scale
    2 and no larger.

- paper: kmeans
  item: Theorem 1
  page: book/10-kernel-kmeans.md
  picture: picture-three-risks
  proof: here
  uses: [kmeans-gram-distance, toolbox-jensen, toolbox-symmetrisation, toolbox-contraction]
  check: tests/theory/test_clustering_risk.py::test_theorem_1_every_link_of_the_proof_over_all_samples
  verdict: exact
  note: Excess risk is at most 6k/√n; every inequality of the proof is checked over all samples from
    a three-point distribution, with suprema taken over a grid of centres.

- paper: kmeans
  item: Theorem 2
  page: book/11-rademacher.md
  proof: here
  repaired: true
  uses: [kmeans-explicit-complexity, kmeans-lemma-6, kmeans-short-walks]
  check: tests/theory/test_clustering_complexity.py::test_theorem_2_follows_from_the_explicit_bound_with_constant_430
  verdict: corrected
  note: Complexity grows like √k up to logarithms, given bounded centres and a repaired logarithm;
    we prove it with constant 430 and check that arithmetic. No measurement at a feasible size could
    contradict it.

- paper: kmeans
  item: Theorem 3
  page: book/12-rate.md
  picture: picture-points-per-centre
  proof: here
  repaired: true
  uses: [kmeans-theorem-1, kmeans-theorem-2, kmeans-lemma-6, kmeans-blurred-complexity]
  check: tests/theory/test_clustering_risk.py::test_theorem_3_more_centres_cost_nothing_on_the_sphere_if_n_keeps_pace
  verdict: corrected
  note: Excess risk is of order √(k/n) up to logarithms, with no failure probability. On random
    directions, the generalisation gap hardly grows when n keeps pace with k, and does grow when it does
    not.

- paper: kmeans
  item: Theorem 4
  page: book/14-landmarks.md
  picture: landmark-sweeps
  proof: here
  repaired: true
  uses: [kmeans-lemma-7, kmeans-mean-gap, kmeans-dimension-gap, kmeans-theorem-2, kmeans-lemma-6]
  check: tests/theory/test_landmark_bounds.py::test_theorem_4_term_by_term
  verdict: corrected
  note: About √(nk) uniform landmarks keep the excess risk of order √(k/n); restated in expectation
    without δ, and each term is computed exactly over every sample of small distributions.

- paper: kmeans
  item: Proposition 1
  page: book/11-rademacher.md
  proof: here
  repaired: true
  uses: [kmeans-short-walks, kmeans-lemma-6]
  check: tests/theory/test_clustering_complexity.py::test_proposition_1_by_enumeration
  verdict: corrected
  note: For k ≤ n some sample has complexity at least √(kn/2); enumeration matches the closed form,
    including k = 1 and k not dividing n.

- paper: kmeans
  item: Lemma 1
  page: book/13-seeding.md
  picture: picture-local-search-swap
  proof: here
  uses: [kmeans-plusplus-guarantee, kmeans-swap-progress]
  check: tests/experiments/test_findings_kmeans.py::test_seeding_on_record
  verdict: statistical
  note: Seeding with swaps is within a constant factor of the optimum; we prove it with factor 408.
    On k planted groups the measured ratio stays at 2 up to k = 64, while that of k-means++ alone
    grows.

- paper: kmeans
  item: Lemma 2
  page: book/11-rademacher.md
  proof: here
  check: tests/theory/test_clustering_complexity.py::test_lemma_2_adding_error_to_every_centre_moves_the_loss_no_further
  verdict: exact
  note: The minimum is 1-Lipschitz in the maximum norm; checked on 2,000 random pairs and a case of equality.

- paper: kmeans
  item: Lemma 3
  page: book/11-rademacher.md
  proof: here
  uses: [kmeans-lemma-2]
  check: tests/theory/test_clustering_complexity.py::test_lemma_3_covering_numbers_multiply
  verdict: exact
  note: A cover for k centres needs at most the k-th power of a cover for one; checked with exact
    smallest covers of small classes.

- paper: kmeans
  item: Lemma 4
  page: book/11-rademacher.md
  proof: cited
  repaired: true
  check: tests/theory/test_clustering_complexity.py::test_lemma_4_for_two_valued_classes_is_the_sauer_shelah_bound
  verdict: corrected
  note: For a bounded class, few shattered points mean a small cover; cited with unspecified constants,
    and checked only for two-valued classes. No theorem of the book rests on it.

- paper: kmeans
  item: Lemma 5
  page: book/11-rademacher.md
  proof: here
  repaired: true
  uses: [kmeans-short-walks]
  check: tests/theory/test_clustering_complexity.py::test_lemma_5_shattering_forces_complexity
  verdict: corrected
  note: Complexity bounds the fat-shattering dimension, on a wider range of scales than printed; checked
    with exact worst-case complexities of small classes.

- paper: kmeans
  item: Lemma 6
  page: book/11-rademacher.md
  proof: here
  repaired: true
  check: tests/theory/test_clustering_complexity.py::test_lemma_6_one_centre
  verdict: corrected
  note: One centre in the unit ball has complexity at most 3√n; computed exactly over the whole ball
    for 50 samples.

- paper: kmeans
  item: Lemma 7
  page: book/14-landmarks.md
  proof: from-cited
  repaired: true
  uses: [kmeans-definition-1, toolbox-symmetrisation]
  check: tests/theory/test_landmark_bounds.py::test_lemma_7_holds_in_the_direction_that_theorem_4_needs
  verdict: corrected
  note: The expected generalisation gap of the Nyström centres is at most twice the Rademacher
    complexity divided by n. The paper prints the difference reversed. Checked over every sample and
    sign vector of small distributions.

- paper: kmeans
  item: Lemma 8
  page: book/14-landmarks.md
  proof: here
  uses: [kmeans-mean-gap, kmeans-dimension-gap, toolbox-jensen]
  check: tests/theory/test_landmark_bounds.py::test_lemma_8_on_the_exact_law_of_the_gap
  verdict: exact
  note: Enough uniform landmarks raise the best empirical risk by order √(k/n) at most; proved directly
    with constants, and checked against the error's exact distribution on orthonormal atoms.

- paper: kmeans
  item: Corollary 1
  page: book/13-seeding.md
  proof: here
  repaired: true
  uses: [kmeans-theorem-3, toolbox-symmetrisation]
  check: tests/theory/test_approximate_minimisers.py::test_corollary_1_optimisation_error_is_paid_in_full
  verdict: corrected
  note: Optimisation error adds to the excess risk, for centres in the unit ball; a simulated learner
    comes within 5% of the bound.

- paper: kmeans
  item: Corollary 2
  page: book/13-seeding.md
  proof: here
  uses: [kmeans-lemma-1, kmeans-corollary-1]
  check: tests/theory/test_approximate_minimisers.py::test_corollary_2_bounds_the_risk_and_not_the_excess
  verdict: exact
  note: The risk after seeding is at most β times the optimum, plus the statistical error. On two points
    the factor 2 is attained, so this does not make the excess risk vanish.

- paper: kmeans
  item: Corollary 3
  page: book/14-landmarks.md
  proof: here
  repaired: true
  uses: [kmeans-theorem-4, kmeans-dimension-gap]
  check: tests/theory/test_landmark_bounds.py::test_corollary_3_fails_for_the_normalised_gram_matrix
  verdict: corrected
  note: The paper says that √n landmarks suffice if the eigenvalues decay. For the usual kernels the
    eigenvalues of K do not decay as it assumes, and if the assumption is about K/n then an exact
    counterexample refutes the rate. We assume instead a small effective dimension, which a Gaussian
    kernel in fixed dimension has, up to logarithms.

- paper: kmeans
  item: Corollary 4
  page: book/14-landmarks.md
  proof: here
  repaired: true
  uses: [kmeans-theorem-4, kmeans-lemma-7, kmeans-corollary-3]
  check: tests/theory/test_landmark_bounds.py::test_corollary_4_adds_the_optimisation_error
  verdict: corrected
  note: An optimisation error ζ adds ζ to the Nyström bound, given bounded centres and the repaired
    Corollary 3; checked exactly for a deliberately bad optimiser on small distributions.

- paper: kmeans
  item: Corollary 5
  page: book/14-landmarks.md
  proof: here
  repaired: true
  uses: [kmeans-theorem-4, kmeans-lemma-7, kmeans-lemma-1, kmeans-corollary-3]
  check: tests/theory/test_landmark_bounds.py::test_corollary_5_factor_survives_projection
  verdict: corrected
  note: Seeding with local search on landmarks has risk at most β times the optimum plus order √(k/n),
    given the repaired Corollary 3; that the factor survives the projection is checked exactly on small
    distributions.

- paper: kmeans
  item: Remark 1
  page: book/11-rademacher.md
  check: tests/theory/test_clustering_complexity.py::test_remark_1_the_linear_bound_wins_until_k_is_huge
  verdict: illustration
  note: The √k bound beats the linear one only for large k. At a million points, our bound by covering
    numbers needs over ten thousand centres to do so, and our bound by Gaussian smoothing needs some
    hundreds.

- paper: kmeans
  item: Remark 2
  page: book/11-rademacher.md
  check: tests/theory/test_clustering_complexity.py::test_lemma_3_covering_numbers_multiply
  verdict: corrected
  note: Theorem 2 applies an earlier contraction theorem that needs no extension to kernels; its key
    step, that covers multiply, is checked.

- paper: kmeans
  item: Remark 3
  page: book/11-rademacher.md
  check: tests/theory/test_clustering_complexity.py::test_remark_3_linear_growth_needs_the_same_sample_on_both_sides
  verdict: corrected
  note: A lower bound linear in k holds against the one-centre complexity of the same sample, not
    the worst case; checked by enumeration.

- paper: kmeans
  item: Remark 4
  page: book/12-rate.md
  check: tests/theory/test_clustering_risk.py::test_remark_4_fast_rate_is_linear_in_k
  verdict: statistical
  note: Easy distributions have excess risk of order k/n; simulation matches k/(60n) on paired atoms
    and 1/(4n) on a uniform distribution.

- paper: kmeans
  item: Remark 5
  page: book/14-landmarks.md
  uses: [kmeans-theorem-4, kmeans-mean-gap]
  check: tests/theory/test_landmark_bounds.py::test_remark_5_square_root_landmarks_keep_the_slower_rate
  verdict: exact
  note: √n landmarks give the slower rate k/√n; on orthonormal atoms the exact missed mass lies between
    a quarter of that rate and the rate itself.

- paper: kmeans
  item: Section 2.3
  page: book/12-rate.md
  label: kmeans-minimax
  proof: from-cited
  uses: [kmeans-paired-atoms, kmeans-gram-distance, toolbox-pinsker]
  check: tests/theory/test_clustering_risk.py::test_lower_bound_follows_from_pinskers_inequality
  verdict: corrected
  note: Every learner has excess risk of order √(k/n) on some distribution; we prove it with constant
    1/640 and check the proof's arithmetic.

- paper: book
  item: Jensen, Markov, Cauchy–Schwarz and Hölder
  page: book/toolbox.md
  label: toolbox-jensen
  proof: here
  check: tests/theory/test_toolbox.py::test_holder
  verdict: exact
  note: Four inequalities for means; Hölder's is checked on random three-point distributions, where it
    is nearly attained.

- paper: book
  item: Hoeffding's inequality
  page: book/toolbox.md
  label: toolbox-hoeffding
  proof: here
  uses: [toolbox-jensen]
  check: tests/theory/test_toolbox.py::test_hoeffding_has_the_exponent_of_a_fair_coin
  verdict: exact
  note: A mean of bounded independent terms has tails like those of a normal distribution; checked
    against the exact binomial tail.

- paper: book
  item: McDiarmid's inequality
  page: book/toolbox.md
  label: toolbox-mcdiarmid
  proof: here
  uses: [toolbox-hoeffding]
  check: tests/theory/test_toolbox.py::test_mcdiarmid_on_empty_bins
  verdict: exact
  note: A function of independent variables stays near its mean if no single variable can change it
    much; checked on every way to throw five balls into five bins.

- paper: book
  item: Symmetrisation
  page: book/toolbox.md
  label: toolbox-symmetrisation
  proof: here
  uses: [toolbox-jensen]
  check: tests/theory/test_toolbox.py::test_symmetrisation_needs_its_factor_of_two
  verdict: exact
  note: The expected largest difference between a true mean and a sample mean is at most twice the
    Rademacher complexity divided by n; checked by enumeration.

- paper: book
  item: The finite class lemma
  page: book/toolbox.md
  label: toolbox-maximal
  proof: here
  uses: [toolbox-hoeffding, toolbox-jensen]
  check: tests/theory/test_toolbox.py::test_finite_class_lemma_in_both_forms
  verdict: exact
  note: The Rademacher complexity of N functions grows only like the square root of log N; both forms
    are checked on the corners of a cube.

- paper: book
  item: The contraction inequality
  page: book/toolbox.md
  label: toolbox-contraction
  proof: here
  check: tests/theory/test_toolbox.py::test_contraction_holds_and_stretching_breaks_it
  verdict: exact
  note: Applying a 1-Lipschitz map cannot raise the Rademacher complexity; checked by enumeration, and
    seen to fail for a map that stretches distances.

- paper: book
  item: Dudley's entropy integral
  page: book/toolbox.md
  label: toolbox-dudley
  proof: here
  uses: [toolbox-maximal]
  check: tests/theory/test_toolbox.py::test_dudley_on_the_cube
  verdict: exact
  note: Covers at all scales bound the complexity; checked on the corners of a cube.

- paper: book
  item: Sauer's lemma
  page: book/toolbox.md
  label: toolbox-sauer
  proof: here
  check: tests/theory/test_toolbox.py::test_sauer_counts_shattered_subsets
  verdict: exact
  note: A finite VC dimension allows only polynomially many labellings; checked by counting shattered
    subsets.

- paper: book
  item: Khintchine's inequality
  page: book/toolbox.md
  label: toolbox-khintchine
  proof: cited
  check: tests/theory/test_toolbox.py::test_khintchine_is_attained_at_both_ends
  verdict: exact
  note: The mean size of a signed sum is comparable to its root mean square; the best constant is
    cited, and checked by enumeration.

- paper: book
  item: Pinsker's inequality
  page: book/toolbox.md
  label: toolbox-pinsker
  proof: here
  uses: [toolbox-hoeffding, toolbox-jensen]
  check: tests/theory/test_toolbox.py::test_pinsker
  verdict: exact
  note: The Kullback–Leibler divergence bounds total variation; checked on random three-point
    distributions.

- paper: book
  item: Parseval's identity
  page: book/toolbox.md
  label: toolbox-parseval
  proof: cited
  check: tests/theory/test_toolbox.py::test_parseval_on_the_ramp
  verdict: exact
  note: A squared norm is the sum of the squared Fourier coefficients; checked on a ramp.

- paper: book
  item: Sobolev smoothness
  page: book/toolbox.md
  label: toolbox-sobolev
  proof: cited
  check: tests/theory/test_toolbox.py::test_piecewise_polynomials_converge_at_the_order_of_smoothness
  verdict: exact
  note: Smooth functions are near piecewise polynomials, and have higher moments; the first fact's
    rate is checked on a sine.

- paper: book
  item: Kernels are inner products
  page: book/toolbox.md
  label: toolbox-kernels
  proof: cited
  check: tests/theory/test_toolbox.py::test_the_quadratic_kernel_is_an_inner_product
  verdict: exact
  note: Every kernel has a feature map; the quadratic kernel's is checked.

- paper: book
  item: The direct bound
  page: book/04-worst-case.md
  label: utility-direct-bound
  picture: picture-utility-direct-bound
  proof: here
  uses: [toolbox-jensen]
  check: tests/theory/test_worst_case.py::test_direct_bound_lies_between_the_worst_case_and_theorem3
  verdict: exact
  note: No class has a utility gap above twice the feature error plus twice the label error; checked in
    fractions against the worst case of random finite problems.

- paper: book
  item: A formula for the worst-case gap
  page: book/04-worst-case.md
  label: utility-exact-worst-case
  picture: picture-utility-exact-worst-case
  proof: here
  check: tests/theory/test_worst_case_formula.py::test_the_formula_is_reached_as_the_atoms_are_split
  verdict: exact
  note: Without atoms, the worst case is the least area between the two signed densities; checked in
    fractions against every pair of classifiers, as the atoms are cut into smaller pieces.

- paper: book
  item: The rate is minimax
  page: book/04-worst-case.md
  label: utility-minimax
  proof: from-cited
  uses: [utility-exact-worst-case, utility-ratio-labeller, utility-assumption-1, utility-assumption-3, toolbox-pinsker]
  check: tests/theory/test_worst_case_formula.py::test_the_wiggles_are_smooth_hidden_and_costly
  verdict: exact
  note: No method beats the rate of the paper's Theorem 4 by more than its logarithm; the norms and
    divergences of the hard family are computed in one dimension, where taller bumps are seen to be too
    rough and too easy to detect.

- paper: book
  item: The lower bound has the right exponent
  page: book/more/04-rate-proof.md
  label: utility-label-sharp
  proof: from-cited
  uses: [utility-label-rate, utility-least-squares]
  check: tests/theory/test_rate_proof.py::test_a_tuned_depth_approaches_the_lower_bound
  verdict: exact
  note: Networks of a suitable depth come as near as we like to the lower bound's exponent; the
    exponents are checked in fractions.

- paper: book
  item: With thinning, networks attain the paper's rate in every dimension
  page: book/more/04-rate-proof.md
  label: utility-thinning
  proof: from-cited
  uses: [utility-least-squares, utility-network-facts, utility-feature-rate, utility-direct-bound]
  check: tests/theory/test_rate_proof.py::test_thinning_flattens_a_spike_and_keeps_enough_rows
  verdict: exact
  note: Discarding rows where the density is high removes the condition on the dimension; the proof's
    inequalities are checked on a spiked density, where they fail without thinning. No network is trained.

- paper: book
  item: The generator's rate
  page: book/more/04-rate-proof.md
  label: utility-feature-rate
  proof: from-cited
  uses: [utility-assumption-2, utility-assumption-3, toolbox-parseval, toolbox-sobolev, toolbox-jensen]
  check: tests/theory/test_rate_proof.py::test_piecewise_polynomials_have_the_feature_rate_without_periodicity
  verdict: exact
  note: The error of the density estimate is a bias plus a sampling error; the rate is checked by
    quadrature in one dimension, and seen to fail if the polynomials' degree is too low.

- paper: book
  item: Least squares is nearly as good as the best in its class
  page: book/more/04-rate-proof.md
  label: utility-least-squares
  proof: here
  uses: [toolbox-sauer, toolbox-maximal, toolbox-symmetrisation]
  check: tests/theory/test_rate_proof.py::test_both_suprema_of_the_least_squares_proof
  verdict: exact
  note: Noise in the labels adds about the pseudo-dimension divided by n to the squared error; the
    proof's identity and its two suprema are checked on every sample of a small problem. The constants
    are loose.

- paper: book
  item: What deep narrow networks can do
  page: book/more/04-rate-proof.md
  label: utility-network-facts
  proof: cited
  verdict: illustration
  note: The pseudo-dimension and the approximation rate of ReLU networks. Both are cited, and neither
    is checked here.

- paper: book
  item: The labeller's rate
  page: book/more/04-rate-proof.md
  label: utility-label-rate
  picture: picture-utility-label-rate
  proof: from-cited
  uses: [utility-least-squares, utility-network-facts, utility-assumption-3, toolbox-sobolev, toolbox-jensen]
  check: tests/theory/test_rate_proof.py::test_holder_has_room_exactly_under_the_dimension_condition
  verdict: exact
  note: The paper's networks have the usual regression rate if the density is bounded or the dimension
    is not too high; the exponents of the proof are checked in fractions.

- paper: book
  item: No labeller has the usual rate in high dimension
  page: book/more/04-rate-proof.md
  label: utility-label-lower-bound
  picture: picture-utility-label-lower-bound
  proof: here
  uses: [utility-assumption-3]
  check: tests/theory/test_rate_proof.py::test_the_spike_is_smooth_and_slows_every_labeller
  verdict: exact
  note: A spike in the density can hide bumps in the regression function; the norms and the forced error
    of one spike are computed in ten dimensions, and in five, where the spike does not slow the rate.

- paper: book
  item: A ratio of two piecewise polynomials attains the rate
  page: book/more/04-rate-proof.md
  label: utility-ratio-labeller
  proof: from-cited
  uses: [utility-direct-bound, utility-feature-rate, toolbox-sobolev, toolbox-jensen]
  check: tests/theory/test_rate_proof.py::test_the_ratio_labeller_errs_no_more_than_its_two_histograms
  verdict: exact
  note: Another labeller gives the paper's rate in every dimension; its key inequality is checked
    at random values, and fails without the clipping.

- paper: book
  item: Rare under one distribution, rare under the other
  page: book/06-fidelity.md
  label: utility-level-transfer
  proof: here
  uses: [utility-definition-3]
  check: tests/theory/test_fidelity.py::test_a_level_carries_means_from_one_law_to_the_other
  verdict: exact
  note: A fidelity level carries a small mean from one distribution to the other; checked in fractions
    on random finite problems.

- paper: book
  item: Many short walks
  page: book/11-rademacher.md
  label: kmeans-short-walks
  proof: here
  uses: [toolbox-khintchine]
  check: tests/theory/test_clustering_complexity.py::test_proposition_1_needs_no_divisibility_and_is_attained
  verdict: exact
  note: Split into d groups, n signs have absolute sums that add up to at least √(dn/2) on average;
    checked in closed form, including uneven groups.

- paper: book
  item: The covering number of one centre
  page: book/11-rademacher.md
  label: kmeans-perceptron-cover
  proof: here
  check: tests/theory/test_clustering_complexity.py::test_theorem_2_corrections_reach_every_loss_within_nine_over_epsilon_squared_steps
  verdict: exact
  note: At most 9/ε² perceptron updates determine the losses of one centre; they are run and
    counted.

- paper: book
  item: An explicit square-root bound
  page: book/11-rademacher.md
  label: kmeans-explicit-complexity
  proof: here
  uses: [kmeans-lemma-3, kmeans-perceptron-cover, toolbox-dudley]
  check: tests/theory/test_clustering_complexity.py::test_theorem_2_explicit_bound_is_the_entropy_integral_and_holds
  verdict: exact
  note: Covers and chaining bound the complexity with explicit constants; the formula is checked against
    Dudley's integral by quadrature.

- paper: book
  item: The complexity of a blurred class
  page: book/more/11-blurring.md
  label: kmeans-blurred-class
  picture: picture-blurring
  proof: here
  uses: [toolbox-jensen, toolbox-hoeffding]
  check: tests/theory/test_clustering_complexity.py::test_blurred_classes_are_simple_and_the_constant_is_sharp
  verdict: exact
  note: A class blurred by normal noise has complexity at most rv√n/t; exact complexities of small
    classes come within 0.1% of the bound.

- paper: book
  item: The complexity, with usable constants
  page: book/more/11-blurring.md
  label: kmeans-blurred-complexity
  proof: here
  uses: [kmeans-blurred-class, kmeans-lemma-2, toolbox-jensen]
  check: tests/theory/test_clustering_complexity.py::test_blurred_bound_covers_the_sum_of_its_chain_and_little_more
  verdict: exact
  note: The complexity is at most (9/4)√(kn log k)(log(n/k) + 5); the formula is checked against the
    sum of its chain, link by link.

- paper: book
  item: The rate with high probability
  page: book/12-rate.md
  label: kmeans-high-probability
  proof: here
  uses: [kmeans-theorem-3, toolbox-mcdiarmid]
  check: tests/theory/test_clustering_risk.py::test_high_probability_bound_uses_the_largest_influence_of_one_point
  verdict: exact
  note: Confidence 1 − δ adds √(32 log(1/δ)/n) to the bound; over all samples of a small problem,
    one point's largest influence is exactly the proof's 8/n.

- paper: book
  item: The bound in Appert and Catoni's abstract
  page: book/12-rate.md
  label: kmeans-appert-catoni
  picture: picture-bounds-compared
  proof: here
  uses: [kmeans-theorem-3]
  check: tests/theory/test_clustering_risk.py::test_our_explicit_bound_is_below_appert_and_catonis_from_eight_points_a_centre
  verdict: exact
  note: A published explicit bound, quoted from its abstract; with at least eight points for each centre
    it follows from ours.

- paper: book
  item: Paired atoms
  page: book/12-rate.md
  label: kmeans-paired-atoms
  picture: picture-paired-atoms
  check: tests/theory/test_clustering_risk.py::test_paired_atoms_agree_with_brute_force
  verdict: exact
  note: A family whose optimum and empirical minimiser are known in closed form; both are checked
    against brute force.

- paper: book
  item: Orthonormal atoms
  page: book/12-rate.md
  label: kmeans-orthonormal-atoms
  picture: picture-orthonormal-atoms
  proof: here
  uses: [kmeans-gram-distance]
  check: tests/theory/test_orthonormal_atoms.py::test_the_closed_forms_agree_with_brute_force
  verdict: exact
  note: A harder family, whose best centres are the k − 1 heaviest atoms and the mean of the rest;
    checked against brute force.

- paper: book
  item: k-means++ is within a factor of order log k
  page: book/13-seeding.md
  label: kmeans-plusplus-guarantee
  proof: here
  uses: [kmeans-gram-distance, toolbox-jensen]
  check: tests/theory/test_approximate_minimisers.py::test_kmeans_plusplus_meets_its_guarantee_where_uniform_seeds_do_not
  verdict: exact
  note: The seeds cost at most 8(log k + 2) times the optimum on average; the exact expected costs meet
    this bound, but not if the seeds are drawn uniformly.

- paper: book
  item: A swap makes progress
  page: book/13-seeding.md
  label: kmeans-swap-progress
  proof: here
  uses: [kmeans-gram-distance, toolbox-jensen]
  check: tests/theory/test_approximate_minimisers.py::test_a_swap_makes_progress_when_candidates_are_drawn_by_squared_distance
  verdict: exact
  note: Far from the optimum, one swap lowers the cost by a share 1/(32k) on average; the exact expected
    gains meet this bound, but not if the candidate is drawn uniformly.

- paper: book
  item: The utility gap
  page: book/01-useful.md
  label: utility-gap
  check: tests/theory/test_useful.py::test_the_lender_loses_six_points
  verdict: definition
  note: The paper's utility metric, for finite tables and for whole distributions; the lender's gap
    is checked in fractions.

- paper: book
  item: An ERM converges to a unique risk minimiser
  page: book/01-useful.md
  label: utility-clear-winner
  proof: from-cited
  uses: [utility-theorem-1, toolbox-hoeffding]
  check: tests/theory/test_useful.py::test_a_clear_winner_is_found_quickly
  verdict: exact
  note: In a finite class with no tie for first place, Hoeffding's inequality makes the sample gap
    converge to U.

- paper: book
  item: The gap can be zero if the Bayes classifiers agree
  page: book/02-unfaithful.md
  label: utility-same-signs
  proof: here
  uses: [utility-gap]
  check: tests/theory/test_step_examples.py::test_the_likelier_label_is_enough_for_a_class_with_the_bayes_rule
  verdict: exact
  note: The paper's Corollary 1 with coverage added, proved without the utility bound; checked in
    fractions.

- paper: book
  item: The bound with the best constants
  page: book/03-utility-bound.md
  label: utility-sharp-bound
  proof: here
  uses: [utility-definition-1, utility-gap, toolbox-jensen]
  check: tests/theory/test_utility_bound.py::test_each_constant_of_the_sharp_bound_is_needed
  verdict: exact
  note: The constants of the utility bound fall to 2, 2√2 and 2; this test shows that each is needed,
    and test_theorem2_on_random_problems checks the inequality.

- paper: book
  item: The gain is the real sample's shortfall minus the utility gap
  page: book/03-utility-bound.md
  label: utility-gain
  proof: here
  uses: [utility-theorem-1]
  check: tests/theory/test_utility_bound.py::test_the_gain_is_the_shortfall_less_the_gap
  verdict: exact
  note: With enough rows, synthetic data beats a finite real table when U is less than that table's
    shortfall; checked in fractions on random problems.

- paper: book
  item: A utility gap below the lead keeps the ranking
  page: book/05-reversal.md
  label: utility-safe-interval
  proof: here
  uses: [utility-definition-2]
  check: tests/theory/test_reversal.py::test_figure8_interval_is_sufficient_but_not_necessary
  verdict: exact
  note: The paper's display (12) with a strict inequality, and the exact condition behind it; checked
    in fractions on random problems.

- paper: book
  item: The hierarchy of requirements
  page: book/05-reversal.md
  label: utility-hierarchy
  proof: here
  uses: [utility-definition-2, utility-safe-interval]
  check: tests/theory/test_reversal.py::test_the_hierarchy_on_random_problems
  verdict: exact
  note: The same distribution implies zero utility gaps, which imply the same ranking, and neither implication
    reverses; checked in fractions on random problems.

- paper: book
  item: Changing the feature distribution
  page: book/07-rankings.md
  label: utility-transfer
  proof: here
  uses: [utility-definition-3]
  check: tests/theory/test_rankings.py::test_changing_the_feature_law
  verdict: exact
  note: What is rare under one distribution is rare under the other; checked on every event of random
    finite problems.

- paper: book
  item: Fooling every discriminator makes the data useful
  page: book/08-mnist-gan.md
  label: utility-gan-bound
  proof: here
  uses: [toolbox-pinsker]
  check: tests/experiments/test_mnist_gan.py::test_utility_is_bounded_through_the_divergence_and_needs_the_factor_two
  verdict: exact
  note: The utility gap is at most twice the total variation, which the best discriminator's score
    bounds; checked on random finite distributions.

- paper: book
  item: Landmarks, residual and approximation error
  page: book/14-landmarks.md
  label: kmeans-landmarks
  picture: landmarks-projection
  check: tests/theory/test_landmark_bounds.py::test_the_worked_examples
  verdict: definition
  note: The paper's Nyström k-means, with the residual of a point and the empirical risk that the
    landmarks add; the four-point example is checked by enumeration.

- paper: book
  item: The mean residual bounds the approximation error
  page: book/14-landmarks.md
  label: kmeans-residual-certificate
  picture: landmarks-two-bounds
  proof: here
  uses: [kmeans-landmarks, toolbox-jensen]
  check: tests/theory/test_landmark_bounds.py::test_the_residual_bounds_the_gap_for_every_landmark_set
  verdict: exact
  note: However landmarks are chosen, the approximation error is at most the mean residual; checked
    over every landmark set of small samples.

- paper: book
  item: The expected approximation error
  page: book/14-landmarks.md
  label: kmeans-mean-gap
  picture: landmarks-two-bounds
  proof: here
  uses: [kmeans-residual-certificate]
  check: tests/theory/test_landmark_bounds.py::test_lemma_8_mean_gap_over_every_landmark_set
  verdict: exact
  note: With m uniform landmarks the approximation error is at most k/m on average; checked over every
    landmark set of small samples.

- paper: book
  item: Clusters that the landmarks miss
  page: book/14-landmarks.md
  label: kmeans-missed-mass
  uses: [kmeans-landmarks]
  check: tests/theory/test_landmark_bounds.py::test_missed_mass_is_the_excess_risk_on_atoms
  verdict: exact
  note: On orthonormal atoms the excess risk is at least the probability of the atoms that are not
    landmarks, so the order k/m cannot be lowered.

- paper: book
  item: Effective dimension
  page: book/14-landmarks.md
  label: kmeans-effective-dimension
  picture: landmarks-leverage
  check: tests/theory/test_landmark_bounds.py::test_effective_dimension_matches_the_eigenvalues
  verdict: definition
  note: The paper's soft count of large eigenvalues, with a ridge that may vary; the code is checked
    against the eigenvalues.

- paper: book
  item: The effective dimension bounds the mean residual
  page: book/14-landmarks.md
  label: kmeans-dimension-gap
  proof: here
  uses: [kmeans-residual-certificate, kmeans-effective-dimension, toolbox-jensen]
  check: tests/theory/test_landmark_bounds.py::test_lemma_8_mean_gap_over_every_landmark_set
  verdict: exact
  note: The mean residual of m uniform landmarks is at most twice the effective dimension over m;
    checked over every landmark set of small samples.

- paper: book
  item: Polynomial eigenvalue decay
  page: book/14-landmarks.md
  label: kmeans-decay-gap
  proof: here
  uses: [kmeans-dimension-gap]
  check: tests/theory/test_landmark_bounds.py::test_corollary_3_repairs
  verdict: exact
  note: If the eigenvalues of K/n decay polynomially, so does the expected approximation error,
    more slowly than 1/m.

- paper: book
  item: The effective dimension of a Gaussian kernel
  page: book/more/14-effective-dimension.md
  label: kmeans-gaussian-dimension
  proof: from-cited
  uses: [kmeans-effective-dimension]
  check: tests/theory/test_landmark_bounds.py::test_a_gaussian_kernel_has_logarithmic_effective_dimension
  verdict: exact
  note: On a bounded set in d dimensions it grows like the d-th power of log n; the tail of the series
    and the bound are checked on samples.

- paper: book
  item: Eigenvalues that decay, and landmarks that fail
  page: book/more/14-effective-dimension.md
  label: kmeans-decay-counterexample
  picture: landmarks-counterexample
  uses: [kmeans-missed-mass, toolbox-jensen]
  check: tests/theory/test_landmark_bounds.py::test_corollary_3_fails_for_the_normalised_gram_matrix
  verdict: exact
  note: With k atoms and n = k³, √n uniform landmarks miss the rate √(k/n) by a power of n, whatever
    logarithms are allowed.

- paper: book
  item: Clustering risk controls the training loss
  page: book/16-centres-as-data.md
  label: centres-loss-bound
  picture: centres-as-a-table
  proof: here
  uses: [toolbox-jensen]
  check: tests/experiments/test_compression.py::test_clustering_risk_controls_the_training_loss
  verdict: exact
  note: Training on centres raises a Lipschitz loss by at most 2B√W; checked on random samples, where
    the first step is nearly attained.

- paper: book
  item: For cluster means, only the spread matters
  page: book/16-centres-as-data.md
  label: centres-spread-bound
  proof: here
  check: tests/experiments/test_compression.py::test_only_the_spread_along_the_model_counts
  verdict: exact
  note: Training on cluster means raises the logistic loss by at most an eighth of the squared spread
    of the scores; checked where the first step is nearly exact.

- paper: book
  item: The better clustering is the worse data set
  page: book/16-centres-as-data.md
  label: centres-reversal
  picture: centres-two-cuts
  check: tests/experiments/test_compression.py::test_the_better_clustering_can_be_the_worse_data_set
  verdict: exact
  note: On six points the optimal clustering has utility gap 1/3, and a far worse one has none; checked
    by enumeration.

- paper: book
  item: Distance to a cluster mean
  page: book/10-kernel-kmeans.md
  label: kmeans-gram-distance
  picture: picture-kernel-border
  proof: here
  check: tests/cluster/test_estimators_theory.py::test_distance_to_a_cluster_mean_needs_only_the_gram_matrix
  verdict: exact
  note: The distance to a cluster's mean needs only the Gram matrix; both formulas are checked against
    coordinates.

- paper: book
  item: Risk, similarity and eigenvalues
  page: book/10-kernel-kmeans.md
  label: kmeans-spectral-relaxation
  picture: picture-spiral-loses
  proof: here
  uses: [kmeans-gram-distance]
  check: tests/cluster/test_estimators_theory.py::test_no_partition_beats_the_top_eigenvalues_and_separate_groups_attain_them
  verdict: exact
  note: Spectral clustering is kernel k-means relaxed; checked on every partition of six points into
    at most three clusters.

- paper: book
  item: Very wide and very narrow kernels
  page: book/15-own-data.md
  label: kmeans-bandwidth
  picture: picture-bandwidth
  proof: here
  check: tests/cluster/test_estimators_theory.py::test_the_two_ends_of_the_bandwidth
  verdict: exact
  note: A wide Gaussian kernel gives ordinary k-means with rescaled risks, and a narrow one gives every
    partition the same risk.

- paper: book
  item: A graph with k components is clustered perfectly
  page: book/15-own-data.md
  label: kmeans-graph-pieces
  picture: picture-graph-kernel
  proof: here
  check: tests/cluster/test_estimators_theory.py::test_a_graph_in_k_pieces_gives_a_kernel_of_zeros_and_ones_until_an_edge_joins_them
  verdict: exact
  note: The graph kernel maps each connected component to a point; checked on a random graph with three
    components, and seen to fail when an edge joins two.

- paper: book
  item: A learnt kernel needs a separate sample
  page: book/15-own-data.md
  label: kmeans-learnt-kernel
  proof: here
  uses: [kmeans-theorem-1, kmeans-theorem-3]
  check: tests/cluster/test_estimators_theory.py::test_a_kernel_that_knows_its_sample_breaks_the_bound_unless_centres_use_other_rows
  verdict: exact
  note: The bounds hold for a kernel learnt from other rows. One learnt from the same rows can have
    excess risk 2 at any sample size.

- paper: book
  item: Centres as coefficients
  page: book/15-own-data.md
  label: kmeans-coefficients
  proof: here
  check: tests/cluster/test_estimators_theory.py::test_centres_as_coefficients_are_the_estimators_centres
  verdict: exact
  note: Only the k cluster means need whitening; the formula gives the distances that the estimator
    reports.

- paper: book
  item: The paired estimate
  page: book/09-audit.md
  label: utility-paired-estimate
  proof: here
  check: tests/audit/test_audit_intervals.py::test_the_paired_estimate_has_the_stated_mean_and_variance
  verdict: exact
  note: The variance of an estimated gap depends only on the rows where the two classifiers disagree;
    checked by summing over every outcome.

- paper: book
  item: The score interval when no row is discordant
  page: book/09-audit.md
  label: utility-no-disagreement
  picture: picture-utility-no-disagreement
  proof: here
  uses: [utility-paired-estimate]
  check: tests/audit/test_audit_intervals.py::test_interval_has_width_when_every_row_gives_the_same_difference
  verdict: exact
  note: The score interval keeps a width when no test row is discordant.

- paper: book
  item: Three sources of variance
  page: book/09-audit.md
  label: utility-total-variance
  picture: picture-utility-total-variance
  proof: here
  uses: [utility-paired-estimate]
  check: tests/audit/test_audit_verdicts.py::test_sampling_and_training_variance_add_up_to_the_variance_of_the_measured_gap
  verdict: exact
  note: The variances from the test rows and from each training table add; checked by summing over
    every outcome of a small problem.

- paper: book
  item: Random halves estimate the variance of a mean
  page: book/09-audit.md
  label: utility-half-sample
  proof: here
  check: tests/audit/test_audit_verdicts.py::test_halves_of_a_table_vary_as_whole_tables_do
  verdict: exact
  note: The mean of a random half has the usual estimated variance of the whole sample's mean; checked
    over all halves of eight numbers. For a fitted model this is only a guide.

- paper: book
  item: Each part of the gap is zero if that part of the generator is correct
  page: book/09-audit.md
  label: utility-audit-split
  proof: here
  check: tests/audit/test_audit.py::test_missing_regions_are_put_down_to_the_features
  verdict: statistical
  note: With large tables and a good teacher, none of the gap is attributed to the features if they are
    right, or to the labels if they are right.

- paper: book
  item: The odds that a row is real determine the density ratio
  page: book/more/09-two-tables.md
  label: utility-ratio-from-odds
  picture: picture-utility-ratio-from-odds
  proof: here
  uses: [toolbox-pinsker]
  check: tests/audit/test_audit_fidelity.py::test_the_tails_match_chapter_6
  verdict: statistical
  note: A classifier's estimate of the ratio recovers the known tails and distance of three pairs of
    distributions.

- paper: book
  item: Correlated residuals indicate different regression functions
  page: book/more/09-two-tables.md
  label: utility-residual-product
  proof: here
  check: tests/audit/test_audit_fidelity.py::test_the_product_of_residuals_is_signal_plus_a_product_of_errors
  verdict: exact
  note: The audit's test of the labels is biased only by a product of two errors; checked by summing
    over a finite problem.

- paper: book
  item: Random Fourier features
  page: book/17-open-questions.md
  label: kmeans-fourier-features
  picture: picture-random-waves
  check: tests/theory/test_open_questions.py::test_fourier_features_have_length_one_and_approach_the_kernel
  verdict: definition
  note: Cosines and sines at random frequencies, whose inner products approach the kernel.

- paper: book
  item: Random features keep the rate
  page: book/17-open-questions.md
  label: kmeans-random-features
  picture: picture-features-and-landmarks
  proof: here
  uses: [kmeans-corollary-1, kmeans-spectral-relaxation, toolbox-jensen, toolbox-hoeffding]
  check: tests/theory/test_open_questions.py::test_features_flatter_no_partition_by_more_than_the_bound
  verdict: statistical
  note: The paper's first open question. D frequencies add at most √(2 log k / D); that term is
    checked over every partition of six points.

- paper: book
  item: A lower bound for random features
  page: book/17-open-questions.md
  label: kmeans-random-features-lower
  proof: here
  uses: [kmeans-gram-distance, toolbox-pinsker]
  check: tests/theory/test_open_questions.py::test_random_features_cannot_tell_short_pairs_from_long_ones
  verdict: statistical
  note: At any sample size, some distribution forces an excess risk of 1/(1000√D). The proof's
    divergence is computed, and exact k-means on the random features is seen to have a larger excess
    risk than that.

- paper: book
  item: Assigning by the random features
  page: book/more/17-proofs.md
  label: kmeans-feature-assignment
  proof: here
  uses: [kmeans-random-features, kmeans-lemma-7, kmeans-gram-distance, toolbox-maximal]
  check: tests/theory/test_open_questions.py::test_changing_the_kernel_moves_a_new_points_distance_by_at_most_three_errors
  verdict: statistical
  note: Assigning new points by the random features alone adds 5√(log n / D) to the bound; that term is
    checked on small samples.

- paper: book
  item: Separated groups
  page: book/17-open-questions.md
  label: kmeans-separated
  picture: picture-separated-groups
  verdict: definition
  note: Groups whose distance apart is a large enough multiple of their diameter.

- paper: book
  item: Each group gets one centre
  page: book/more/17-proofs.md
  label: kmeans-one-centre-each
  proof: here
  uses: [kmeans-gram-distance]
  check: tests/theory/test_open_questions.py::test_each_separated_group_gets_one_centre
  verdict: exact
  note: Exhaustive search recovers groups that are only just separated, and fails on groups that are
    not.

- paper: book
  item: A fast rate for separated groups
  page: book/17-open-questions.md
  label: kmeans-fast-rate
  proof: here
  uses: [kmeans-one-centre-each, kmeans-gram-distance, toolbox-jensen]
  check: tests/theory/test_open_questions.py::test_separated_groups_have_excess_risk_v_over_n
  verdict: statistical
  note: The excess risk is about V/n, for the summed variance V, and landmarks add at most 2V/m;
    checked with the exact minimiser.

- paper: book
  item: The rate (√k)/n in four dimensions
  page: book/17-open-questions.md
  label: kmeans-four-dimensions
  proof: here
  uses: [kmeans-fast-rate]
  check: tests/theory/test_open_questions.py::test_few_dimensions_leave_no_room_for_wide_groups
  verdict: exact
  note: Part of the paper's second open question. Separated groups in q dimensions have V at most
    k^(1-2/q); checked on grids.

- paper: book
  item: The fast rate can need a fixed share of the points as landmarks
  page: book/more/17-proofs.md
  label: kmeans-fast-landmarks
  check: tests/theory/test_open_questions.py::test_no_landmarks_come_nearer_than_v_over_m
  verdict: exact
  note: There are separated groups on which any m landmarks leave an excess risk of 0.95V/(m+k); checked
    by projection.

- paper: book
  item: Separation alone gives only k/n
  page: book/17-open-questions.md
  label: kmeans-fast-lower
  proof: here
  uses: [kmeans-one-centre-each, toolbox-jensen]
  check: tests/theory/test_open_questions.py::test_the_best_method_on_pairs_of_unknown_bias_meets_the_lower_bound
  verdict: exact
  note: Every method has an excess risk of at least k/(60(n+2k)) on some separated groups; the Bayes
    risk is summed exactly.

- paper: book
  item: A lower bound for every partition
  page: book/17-open-questions.md
  label: kmeans-dual-bound
  picture: picture-three-point-bound
  proof: here
  uses: [kmeans-spectral-relaxation]
  check: tests/cluster/test_certificate.py::test_no_multipliers_lift_the_bound_above_the_best_partition
  verdict: exact
  note: Any non-negative multipliers give a true bound on the least empirical risk; checked against
    exhaustive search.

- paper: book
  item: A certificate for a fitted clustering
  page: book/17-open-questions.md
  label: kmeans-certificate
  picture: picture-certificate
  proof: here
  uses: [kmeans-dual-bound, toolbox-hoeffding]
  check: tests/cluster/test_certificate.py::test_the_bounds_cover_known_risks
  verdict: statistical
  note: New rows bound a fit's risk from above and the best risk from below; coverage is checked,
    with the sharper margins, where both risks are known.

- paper: book
  item: Two lower bounds on a mean
  page: book/more/17-proofs.md
  label: kmeans-sharper-margins
  proof: here
  uses: [toolbox-jensen]
  check: tests/cluster/test_certificate.py::test_the_margins_fail_no_more_often_than_they_say
  verdict: exact
  note: The betting and Chernoff margins of the certificate; their failure rates are summed exactly
    on two-valued variables.
