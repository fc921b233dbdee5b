# `blend` against the strongest baselines, on the graphs that it was developed on.
# The terms are those of the leaderboard's version 2, without the link scorers that use degrees.
# The leaderboard's own graphs played no part.
name: blend
seeds: 1
leaderboard:
  version: 2, other graphs
  chance: random
  kinds:
    with features: [amazon-computers, coauthor-cs, tolokers]
    featureless: [blogcatalog]
  dim: 64
  trials: 4
  checkpoints: 4
  epochs: 300
  select: &norms {feature_norm: [l1, none]}
  scale:  # `random`, and the best row that is not `blend`
    link-ranking:
      amazon-computers: [0.0009, 0.0909]
      coauthor-cs: [0.0004, 0.2319]
      blogcatalog: [0.0008, 0.0618]
      tolokers: [0.0010, 0.0640]
    classification:
      amazon-computers: [0.3566, 0.8897]
      coauthor-cs: [0.1945, 0.9320]
      blogcatalog: [0.1330, 0.3827]
      tolokers: [0.5096, 0.8049]
    clustering: {amazon-computers: [0.0019, 0.5582], coauthor-cs: [0.0026, 0.8061]}
experiments:
  - name: links
    datasets: [amazon-computers, coauthor-cs, blogcatalog, tolokers]
    defaults: &terms {dim: 64}
    methods: &all
      - {name: blend, select: {focus: [all, links, communities, details]}}
      - {name: blend, label: blend-default}
      - {name: propagated, width: 64, select: {steps: [1, 2, 3, 4]}}
      - {name: hops, width: 64, select: {steps: [1, 2, 3]}}
      - {name: spectral, trials: 4, select: {tau: {log: [0.01, 10]}}}
      - random
      - name: dmc
        trials: 4
        select: &lengths
          <<: &descent {lr: {log: [3e-4, 3e-2]}, epochs: [10, 30, 100, 300]}
          feature_length: [null, 4.5]
      - {name: hierarchical-dmc, levels: [8], trials: 4, select: *lengths}
      - {name: mvgrl, patience: null, trials: 4, select: &scaled {<<: [*descent, *norms]}}
      - {name: vgae, trials: 4, select: *scaled}
      - {name: ggd, patience: null, trials: 4, select: {<<: *scaled, power: [2, 5]}}
      - {name: maskgae, trials: 4, select: {<<: *scaled, dropout: [0.2, 0.5, 0.8]}}
      - name: graphacl
        trials: 4
        select: {<<: *scaled, depth: [1, 2], temperature: {uniform: [0.25, 1]}}
    tasks:
      - name: link-ranking
        select:
          scorer: [cosine, inner, hadamard]
          vectors: &any [given, centred, half-whitened, whitened, roots]

  - name: classes and clusters
    datasets: [amazon-computers, coauthor-cs]
    defaults: *terms
    methods: *all
    tasks:
      - &probe
        name: classification
        repeats: 5
        select: {scale: [length, columns], c: [1, 16], vectors: [given, centred, roots]}
      - {name: clustering, repeats: 3, validation: 0.2, select: {vectors: *any}}

  - name: classification by AUC
    datasets: [tolokers]
    defaults: *terms
    methods: *all
    tasks:
      - {<<: *probe, split: given, select_on: auc}

  - name: classification by micro-F1
    datasets: [blogcatalog]
    defaults: *terms
    methods: *all
    tasks:
      - {<<: *probe, select_on: micro_f1}
