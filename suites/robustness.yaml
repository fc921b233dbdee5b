# How scores fall with noise in the training graph, and with fewer labels. docs/robustness.md
# explains it, and how a suite that `extends` this one adds a method.
name: robustness
seeds: 3
experiments:
  - name: added edges
    description: False edges join random pairs of nodes. At 1, they are as many as the true ones.
    datasets: &graphs [cora, citeseer, chameleon-filtered]
    defaults: &terms {dim: 64}
    methods: &methods
      - name: dmc
        trials: 4
        select:
          <<: &descent {lr: {log: [3e-4, 3e-2]}, epochs: [30, 100, 300]}
          feature_length: [null, 4.5]
      - name: dgi
        patience: null
        trials: 4
        select: &scaled {<<: *descent, feature_norm: [l1, none]}
      - name: gic
        patience: null
        trials: 4
        select: {<<: *scaled, alpha: [0.25, 0.5, 0.75], beta: [10, 100], clusters: [32, 128]}
      - {name: cca-ssg, trials: 4, select: *scaled}
      - {name: vgae, trials: 4, select: *scaled}
      - {name: spectral, trials: 4, select: {tau: {log: [0.01, 10]}}}
      - {name: blend, select: {focus: [all, links, communities, details]}}
      - {name: propagated, width: 64, select: {steps: [1, 2, 3, 4]}}
    tasks:
      - <<: &probe
          name: classification
          repeats: 5
          scale: length
          select: {c: [1, 16], vectors: [given, centred]}
        sweep: {add_edges: [0, 0.5, 1, 2]}
    plots: [{x: add_edges, x_label: False edges for each true one}]

  - name: dropped edges
    description: A share of the true edges is removed.
    datasets: *graphs
    defaults: *terms
    methods: *methods
    tasks: [{<<: *probe, sweep: {drop_edges: [0, 0.25, 0.5, 0.75]}}]
    plots: [{x: drop_edges, x_label: Share of edges dropped}]

  - name: masked features
    description: Each feature value is set to 0 with some probability.
    datasets: *graphs
    defaults: *terms
    methods: *methods
    tasks: [{<<: *probe, sweep: {mask_features: [0, 0.25, 0.5, 0.75]}}]
    plots: [{x: mask_features, x_label: Share of feature values masked}]

  - name: label rate
    description: The graph is clean, and the share of the labels that is visible varies.
    datasets: *graphs
    defaults: *terms
    methods: *methods
    tasks: [{<<: *probe, sweep: {train: [0.025, 0.05, 0.1, 0.2, 0.4]}}]
    plots: [{x: train, x_label: Share of labels visible}]
