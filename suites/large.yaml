# The leaderboard on graphs of 30,000 to 110,000 nodes, or a million edges, for methods that scale.
name: large
seeds: 3
leaderboard:
  version: large 1
  chance: random
  weights: span
  kinds:
    with features: [wordnet, coauthor-physics]
    featureless: [dblp, ogbl-ddi]
  quick: [coauthor-physics]
  dim: 64
  trials: 2
  epochs: 300
  checkpoints: 4
  select: &norms {feature_norm: [l1, none]}
  scale:  # the scores that count as 0 and 100
    classification:
      wordnet: [0.124951, 0.757517]
      dblp: [0.242587, 0.581831]
      coauthor-physics: [0.504542, 0.956336]
    link-ranking:
      wordnet: [0.003067, 0.158074]
      dblp: [0.001595, 0.498070]
      coauthor-physics: [0.000925, 0.259715]
experiments:
  - name: classes and links
    description: >
      A tenth of the labels; and each held-out edge against all nodes. An epoch of a method with a
      `batch` is one minibatch.
    datasets: [wordnet, dblp, coauthor-physics]
    defaults: &terms {dim: 64}
    methods: &all
      - name: dmc
        batch: 100
        trials: 2
        select:
          <<: &descent {lr: {log: [1e-3, 3e-2]}, epochs: [10, 30, 100, 300]}
          feature_length: [null, 4.5]
      - &sampled {name: dgi, batch: 1024, patience: null, trials: 2, select: &scaled {<<: [*descent, *norms]}}
      - {<<: *sampled, name: gic, clusters: 32}
      - {name: gae, batch: 1024, trials: 2, select: *scaled}
      - {name: bgrl, batch: 1024, annealed: false, trials: 2, select: *scaled}
      - {name: graphsage, trials: 2, select: *scaled}
      - {name: ggd, patience: null, trials: 2, select: *scaled}
      - {name: blend, trials: 2, select: {focus: [all, links, communities, details]}}
      - {name: spectral, trials: 2, select: {tau: {log: [0.01, 10]}}}
      - {name: deepwalk, select: {window: [5, 10]}}
      - {name: prone, trials: 2, select: {mu: {uniform: [0, 0.5]}, theta: {uniform: [0.25, 1]}}}
      # These three pairs were chosen by the validation scores on the graphs of `standard`.
      - {name: fastrp, select: {weights: [[1, 1, 1, 1], [0, 0, 0, 0, 0, 0, 0, 1]]}}
      - {name: cleora, select: {whiten: [false, true]}}
      - {name: hops, width: 64, select: {steps: [1, 3]}}
      - random
    tasks:
      - name: classification
        repeats: 2
        select_on: micro_f1
        select: {scale: [length, columns], vectors: [given, centred, roots]}
      - name: link-ranking
        select: &readings
          scorer: [cosine, inner, hadamard, degree-0.1, degree-0.3]
          vectors: [given, centred, half-whitened, whitened, roots]

  - name: drug interactions
    description: OGB's split, negative pairs and metric.
    datasets: [ogbl-ddi]
    defaults: *terms
    methods: *all
    tasks:
      - {name: link-prediction, split: given, hits: [20], select_on: hits@20, select: *readings}
