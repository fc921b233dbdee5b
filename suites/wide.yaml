# The leaderboard on the terms that reviewers expect: 512 dimensions, and the public splits.
# Each method has two trials: its authors' settings, and the same with the features scaled otherwise.
# A method's defaults are its authors' for Cora. They serve on any graph that has no others here.
name: wide
seeds: 3
leaderboard:
  version: wide 1
  chance: random
  weights: span
  kinds:
    homophilous: [cora, citeseer, pubmed]
    heterophilous: [actor, squirrel-filtered]
  quick: [citeseer, squirrel-filtered]
  dim: 512
  trials: 2
  checkpoints: 4
  own_search: false  # a newcomer has its author's settings too
  select: &norms {feature_norm: [l1, none]}
  scale:  # the scores that count as 0 and 100
    classification:
      cora: [0.169000, 0.837667]
      citeseer: [0.173667, 0.722333]
      pubmed: [0.329000, 0.835000]
      actor: [0.232127, 0.369364]
      squirrel-filtered: [0.291202, 0.431812]
    clustering:
      cora: [0.004714, 0.593688]
      citeseer: [0.002622, 0.451728]
      pubmed: [0.000099, 0.355944]
      actor: [0.000835, 0.080629]
      squirrel-filtered: [0.002953, 0.108866]
experiments:
  - name: classes and clusters
    description: >
      The Planetoid splits, and the ten given ones of the heterophilous graphs. k-means validates on
      a fifth of the labels. Validation chooses the trial, and how the vectors are read.
    datasets: [cora, citeseer, pubmed, actor, squirrel-filtered]
    defaults: {dim: 512}
    methods:
      - {name: dmc, select: {feature_length: [null, 4.5]}}
      - {name: gic, select: *norms}
      - {name: dgi, select: *norms}
      - {name: mvgrl, select: *norms}
      - name: grace
        sample: 4096  # all of PubMed's nodes would take hours
        select: *norms
        per_dataset:
          citeseer: {lr: 1e-3, edge_drop: [0.2, 0], feature_drop: [0.3, 0.2], temperature: 0.9}
          pubmed:
            {lr: 1e-3, edge_drop: [0.4, 0.1], feature_drop: [0, 0.2], temperature: 0.7, epochs: 1500}
      # Its authors' code has no settings for these graphs. These are those of `baselines`.
      - name: bgrl
        annealed: false
        lr: 1e-3
        edge_drop: [0.5, 0.5]
        feature_drop: [0.5, 0.5]
        select: {<<: *norms, epochs: [20, 60, 200, 600]}
      - name: cca-ssg
        select: *norms
        per_dataset:
          citeseer: {epochs: 20, depth: 1, decorrelation: 5e-4, feature_drop: 0}
          pubmed: {epochs: 100, feature_drop: 0.3, edge_drop: 0.5}
      - name: graphmae
        select: *norms
        per_dataset:
          citeseer: {heads: 2, weight_decay: 2e-5, epochs: 300, swap: 0.1, gamma: 1}
          pubmed: {weight_decay: 1e-5, epochs: 1000, mask: 0.75, swap: 0}
      - {name: ggd, select: *norms}
      - name: maskgae
        select: *norms
        per_dataset: {citeseer: {alpha: 0.001, lr: 0.02}, pubmed: {alpha: 0.001, dropout: 0.5}}
      - name: graphacl
        select: *norms
        per_dataset:
          citeseer: {epochs: 15, lr: 1e-3, weight_decay: 1e-4, depth: 1, temperature: 0.99, momentum: 0.95}
          pubmed: {epochs: 60, weight_decay: 0, temperature: 0.75, momentum: 0.99}
      - name: polygcl
        select: *norms
        per_dataset:
          citeseer: {lr: 5e-4, input_dropout: 0.2}
          pubmed: {lr: 1e-3, normalise: true, input_dropout: 0.6, dropout: 0}
          actor: {lr: 0.01, normalise: true, input_dropout: 0.3, dropout: 0.7}
          squirrel-filtered: {lr: 1e-3, normalise: true, input_dropout: 0.2, dropout: 0}
      - {name: blend, select: {focus: [all, details]}}
      - {name: propagated, width: 512, select: {steps: [2, 4]}}
      - {name: hops, width: 512, select: {steps: [1, 2]}}
      - random
    tasks:
      - name: classification
        split: planetoid
        select: {scale: [length, columns], c: [1, 16], vectors: [given, centred, roots]}
        per_dataset: {actor: &given {split: given}, squirrel-filtered: *given}
      - name: clustering
        repeats: 3
        validation: 0.2
        select: {vectors: [given, centred, half-whitened, whitened, roots]}
    published:
      - &accuracy
        source: GraphMAE's table, whose own figure on PubMed is at 1,024 dimensions.
        task: classification
        metric: accuracy
        values:
          dgi: {cora: 0.823, citeseer: 0.718, pubmed: 0.768}
          mvgrl: {cora: 0.835, citeseer: 0.733, pubmed: 0.801}
          bgrl: {cora: 0.827, citeseer: 0.711, pubmed: 0.796}
          cca-ssg: {cora: 0.840, citeseer: 0.731, pubmed: 0.810}
          graphmae: {cora: 0.842, citeseer: 0.734, pubmed: 0.811}
      - <<: *accuracy
        source: DGL's example, tuned for these splits.
        values: {grace: {cora: 0.819, citeseer: 0.712, pubmed: 0.806}}
