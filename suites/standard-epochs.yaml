# Are the 300 epochs of `standard` enough? One trial each of most of its trained methods, for longer.
name: standard-epochs
seeds: 1
experiments:
  - name: epochs
    description: >
      The terms of `standard`, at the middle of its learning rates. The budget is set by the
      validation scores, which `results.csv` has beside the test scores below.
    datasets: [cora, airports]
    defaults: {dim: 64, lr: 3e-3, patience: null}
    methods:
      - {name: dmc, sweep: &epochs {epochs: [30, 100, 300, 1000]}}
      - {name: dgi, sweep: *epochs}
      - {name: gic, sweep: *epochs}
      - {name: gap, sweep: *epochs}
      - {name: hierarchical-dmc, levels: [8], sweep: *epochs}
      - {name: gae, sweep: *epochs}
      - {name: vgae, sweep: *epochs}
      - {name: argva, hidden: 128, sweep: *epochs}
      - {name: gmi, sweep: *epochs}
      - {name: mvgrl, sweep: *epochs}
      - {name: cca-ssg, sweep: *epochs}
      - {name: graphsage, sweep: *epochs}
      - {name: grace, sample: 2048, sweep: *epochs}
      - {name: bgrl, annealed: false, sweep: *epochs}
      - {name: graphmae, annealed: false, weight_decay: 0, sweep: *epochs}
      - {name: dmon, sweep: *epochs}
      - {name: mincut-pool, sweep: *epochs}
    tasks: &tasks
      - {name: link-ranking, select: {scorer: [cosine, inner, hadamard]}}
      - &probe {name: classification, repeats: 5, select: {scale: [length, columns], c: [1, 16]}}

  - name: rates
    description: Those that still gain on Cora after 300 epochs, at higher rates instead.
    datasets: [cora, airports]
    defaults: {dim: 64, epochs: 300, patience: null}
    methods:
      - {name: gmi, sweep: &rates {lr: [1e-2, 3e-2]}}
      - {name: graphsage, sweep: *rates}
      - {name: grace, sample: 2048, sweep: *rates}
      - {name: graphmae, annealed: false, weight_decay: 0, sweep: *rates}
    tasks: *tasks

  - name: features
    description: The same four with the other scale of features that `standard` searches.
    datasets: [cora, airports]
    defaults: {dim: 64, lr: 3e-3, patience: null, feature_norm: none}
    methods:
      - {name: gmi, sweep: &longer {epochs: [300, 1000]}}
      - {name: graphsage, feature_norm: l1, sweep: *longer}
      - {name: grace, sample: 2048, sweep: *longer}
      - {name: graphmae, annealed: false, weight_decay: 0, sweep: *longer}
    tasks: *tasks

  - name: larger graphs
    description: >
      The four methods whose accuracy gains most from their last checkpoint in `standard`, with
      its search and one more checkpoint.
    datasets: [amazon-photo, pubmed]
    defaults: {dim: 64}
    methods:
      - name: graphmae
        annealed: false
        weight_decay: 0
        trials: 4
        select:
          <<: &scaled
            <<: &descent {lr: {log: [3e-4, 3e-2]}, epochs: [30, 100, 300, 1000]}
            feature_norm: [l1, none]
          mask: [0.5, 0.75]
      - {name: dmon, trials: 4, select: &pooled {<<: *scaled, clusters: [8, 16, 32, 64]}}
      - {name: mincut-pool, trials: 4, select: *pooled}
      - {name: gap, trials: 4, select: {<<: *descent, feature_length: [null, 4.5]}}
    tasks:
      - *probe
