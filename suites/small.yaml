# The terms of version 2 of the leaderboard, on four small graphs and one seed.
# docs/leaderboard.md explains them. `benchkit rank mine --suite small` ranks on these.
name: small
seeds: 1
leaderboard:
  version: 2, small
  chance: random
  kinds:
    homophilous: [cora, citeseer]
    heterophilous: [squirrel-filtered]
    featureless: [airports]
  quick: [cora, squirrel-filtered, airports]
  dim: 64
  trials: 4
  checkpoints: 4
  epochs: 300
  select: &norms {feature_norm: [l1, none]}
  # One seed shows no noise, so this is version 1's scale, in the cells well clear of chance there.
  scale:
    link-ranking:
      cora: [0.003758, 0.218987]
      citeseer: [0.002046, 0.251844]
      squirrel-filtered: [0.003927, 0.657887]
      airports: [0.006499, 0.309110]
    clustering:
      cora: [0.003711, 0.529389]
      citeseer: [0.001913, 0.412247]
    classification:
      cora: [0.249290, 0.828248]
      citeseer: [0.185750, 0.715183]
      squirrel-filtered: [0.296582, 0.435124]
      airports: [0.247731, 0.588347]
experiments:
  - name: links and classes
    description: >
      Validation chooses the method's settings and how its vectors are read, apart for each task.
    datasets: [cora, citeseer, squirrel-filtered, airports]
    defaults: &terms {dim: 64}  # nothing else, since a newcomer gets these too
    methods: &all
      - name: dmc
        trials: 4
        select:
          <<: &descent {lr: {log: [3e-4, 3e-2]}, epochs: [10, 30, 100, 300]}
          feature_length: [null, 4.5]
      - {name: dgi, patience: null, trials: 4, select: &scaled {<<: [*descent, *norms]}}
      - {name: ggd, patience: null, trials: 4, select: {<<: *scaled, power: [2, 5]}}
      - {name: maskgae, trials: 4, select: {<<: *scaled, dropout: [0.2, 0.5, 0.8]}}
      - name: graphacl
        trials: 4
        select: {<<: *scaled, depth: [1, 2], temperature: {uniform: [0.25, 1]}}
      - name: polygcl
        patience: null
        trials: 4
        select: {<<: *scaled, normalise: [false, true], filter_pace: [1, 4]}
      - {name: cleora, trials: 4, select: {iterations: [5, 10, 20, 40], whiten: [false, true]}}
      - {name: spectral, trials: 4, select: {tau: {log: [0.01, 10]}}}
      - {name: propagated, width: 64, select: {steps: [1, 2, 3, 4]}}
      - random
    tasks:
      - name: link-ranking
        select:
          scorer: [cosine, inner, hadamard, degree-0.1, degree-0.3]
          vectors: &any [given, centred, half-whitened, whitened, roots]
      - name: classification
        repeats: 5
        select: {scale: [length, columns], c: [1, 16], vectors: [given, centred, roots]}
        per_dataset: {squirrel-filtered: {split: given}}

  - name: clusters
    description: k-means, with a fifth of the labels to validate on.
    datasets: [cora, citeseer]
    defaults: *terms
    methods: *all
    tasks:
      - {name: clustering, repeats: 3, validation: 0.2, select: {vectors: *any}}
