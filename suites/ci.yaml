# The regression gate's suite: offline, at most two minutes. `scripts/gate` runs and judges it.
name: ci
seeds: 15
experiments:
  - name: methods
    description: >
      One graph and one set of splits, so that seeds differ in training alone. The features are so
      noisy that a narrow encoder must learn to score well.
    split_seed: 0
    datasets:
      - {name: sbm, communities: 5, size: 300, degree: 12, mixing: 0.2, features: 64, feature_noise: 0.5}
    defaults: {dim: 16}
    methods:
      - {name: dmc, lr: 0.02, epochs: 100}
      - {name: gic, lr: 0.01, epochs: 100, clusters: 16, feature_norm: none}
      # A narrow DGI varies so much between seeds that it would hide a drop of three points.
      - {name: dgi, dim: 64, lr: 0.01, epochs: 100, feature_norm: none}
      - {name: spectral, dim: 5}
      - {name: deepwalk, length: 30}
      - propagated
    tasks:
      - {name: classification, train: 0.1, repeats: 5}
      - link-prediction
